// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx4's calls that bypass the context's function table. The preload compiles this too. */
#ifndef RDMA_TRACE_PRELOAD_H
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"
#endif

#include <libibverbs/trace_create.h>

#if TRACE_HAS_LOADER && !defined(WITHOUT_mlx4dv_create_qp)
struct ibv_qp *mlx4dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
				struct mlx4dv_qp_init_attr *mlx4_qp_attr)
{
	return RDMA_TRACE_CREATE(mlx4dv_create_qp_untraced(context, attr, mlx4_qp_attr), qp,
				 context, attr);
}
#endif
