// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx4 has no sites, only a call that bypasses the context's table. */
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"

#include <libibverbs/trace_create.h>
#include <libibverbs/trace_note.h>

RDMA_TRACE_SHIM(NULL);

#if TRACE_HAS_LOADER && !defined(WITHOUT_mlx4dv_create_qp)
RDMA_TRACE_UNTRACED(mlx4dv_create_qp);

struct ibv_qp *mlx4dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
				struct mlx4dv_qp_init_attr *mlx4_qp_attr)
{
	return RDMA_TRACE_CREATE(mlx4dv_create_qp_untraced(context, attr, mlx4_qp_attr), qp,
				 context, attr);
}
#endif
