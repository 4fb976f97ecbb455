// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx5's calls that bypass the context's function table. The preload compiles this too. */
#ifndef RDMA_TRACE_PRELOAD_H
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"
#endif

#include <libibverbs/trace_create.h>

/* One patch brings all three. */
#if TRACE_HAS_LOADER && !defined(WITHOUT_mlx5dv_create_cq)
struct ibv_cq_ex *mlx5dv_create_cq(struct ibv_context *context, struct ibv_cq_init_attr_ex *cq_attr,
				   struct mlx5dv_cq_init_attr *mlx5_cq_attr)
{
	return RDMA_TRACE_CREATE(mlx5dv_create_cq_untraced(context, cq_attr, mlx5_cq_attr), cq,
				 context, cq_attr);
}

struct ibv_qp *mlx5dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *qp_attr,
				struct mlx5dv_qp_init_attr *mlx5_qp_attr)
{
	return RDMA_TRACE_CREATE(mlx5dv_create_qp_untraced(context, qp_attr, mlx5_qp_attr), qp,
				 context, qp_attr);
}

struct ibv_wq *mlx5dv_create_wq(struct ibv_context *context, struct ibv_wq_init_attr *wq_init_attr,
				struct mlx5dv_wq_init_attr *mlx5_wq_attr)
{
	return RDMA_TRACE_CREATE(mlx5dv_create_wq_untraced(context, wq_init_attr, mlx5_wq_attr), wq,
				 context, wq_init_attr);
}
#endif

#if TRACE_HAS_LOADER && !defined(WITHOUT_mlx5dv_reg_dmabuf_mr)
struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access, int mlx5_access)
{
	return RDMA_TRACE_CALL(
		mlx5dv_reg_dmabuf_mr_untraced(pd, offset, length, iova, fd, access, mlx5_access),
		registered_dmabuf_mr, __func__, pd, offset, length, iova, fd, access);
}
#endif
