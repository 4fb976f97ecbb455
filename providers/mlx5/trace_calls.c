// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx5's calls that bypass the context's function table. The preload compiles this too. */
#ifndef RDMA_TRACE_PRELOAD_H
#define RDMA_TRACE_WRAPPERS
#include <config.h>
#include <util/symver.h>

#include "trace_sites.h"
#endif

#include <libibverbs/trace_create.h>

/* One patch brings all these. */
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

#define COMMAND (&(struct rdma_trace_command){ __func__, in, out, inlen, outlen })

struct mlx5dv_devx_obj *mlx5dv_devx_obj_create(struct ibv_context *context, const void *in,
					       size_t inlen, void *out, size_t outlen)
{
	return RDMA_TRACE_CALL(mlx5dv_devx_obj_create_untraced(context, in, inlen, out, outlen),
			       created_devx, COMMAND, context);
}

int mlx5dv_devx_obj_modify(struct mlx5dv_devx_obj *obj, const void *in, size_t inlen, void *out,
			   size_t outlen)
{
	return RDMA_TRACE_CALL(mlx5dv_devx_obj_modify_untraced(obj, in, inlen, out, outlen),
			       commanded, COMMAND, obj);
}

int mlx5dv_devx_qp_modify(struct ibv_qp *qp, const void *in, size_t inlen, void *out, size_t outlen)
{
	return RDMA_TRACE_CALL(mlx5dv_devx_qp_modify_untraced(qp, in, inlen, out, outlen),
			       commanded, COMMAND, qp);
}

int mlx5dv_devx_general_cmd(struct ibv_context *context, const void *in, size_t inlen, void *out,
			    size_t outlen)
{
	return RDMA_TRACE_CALL(mlx5dv_devx_general_cmd_untraced(context, in, inlen, out, outlen),
			       commanded, COMMAND, context);
}

struct mlx5dv_devx_umem *mlx5dv_devx_umem_reg(struct ibv_context *context, void *addr, size_t size,
					      uint32_t access)
{
	return RDMA_TRACE_CALL(mlx5dv_devx_umem_reg_untraced(context, addr, size, access),
			       registered_umem, context, addr, NULL);
}

struct mlx5dv_devx_umem *mlx5dv_devx_umem_reg_ex(struct ibv_context *context,
						 struct mlx5dv_devx_umem_in *attr)
{
	return RDMA_TRACE_CALL(mlx5dv_devx_umem_reg_ex_untraced(context, attr), registered_umem,
			       context, NULL, attr);
}

struct mlx5dv_mkey *mlx5dv_create_mkey(struct mlx5dv_mkey_init_attr *attr)
{
	return RDMA_TRACE_CALL(mlx5dv_create_mkey_untraced(attr), created_mkey, attr);
}

static int destroy(int (*real)(void *), void *object)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	return hooks ? hooks->destroy_direct(real, object) : real(object);
}

int mlx5dv_devx_obj_destroy(struct mlx5dv_devx_obj *obj)
{
	return destroy((int (*)(void *))mlx5dv_devx_obj_destroy_untraced, obj);
}

int mlx5dv_devx_umem_dereg(struct mlx5dv_devx_umem *umem)
{
	return destroy((int (*)(void *))mlx5dv_devx_umem_dereg_untraced, umem);
}

int mlx5dv_destroy_mkey(struct mlx5dv_mkey *mkey)
{
	return destroy((int (*)(void *))mlx5dv_destroy_mkey_untraced, mkey);
}
#endif

#if TRACE_HAS_LOADER && !defined(WITHOUT_mlx5dv_init_obj)
LATEST_SYMVER_FUNC(mlx5dv_init_obj, 1_2, "MLX5_1.2", int, struct mlx5dv_obj *objects,
		   uint64_t kinds)
{
	return RDMA_TRACE_CALL(mlx5dv_init_obj_untraced(objects, kinds), exposed_mlx5, objects,
			       kinds);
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
