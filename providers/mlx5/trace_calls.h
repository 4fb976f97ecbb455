/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calls that trace_calls.c wraps. trace-subpkg/preload/calls.h has the form of a row. */
/* clang-format off */
CALL(MLX5, struct ibv_cq_ex *, mlx5dv_create_cq,
     (struct ibv_context *context, struct ibv_cq_init_attr_ex *attr,
      struct mlx5dv_cq_init_attr *dv), (context, attr, dv))
CALL(MLX5, struct ibv_qp *, mlx5dv_create_qp,
     (struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
      struct mlx5dv_qp_init_attr *dv), (context, attr, dv))
CALL(MLX5, struct ibv_wq *, mlx5dv_create_wq,
     (struct ibv_context *context, struct ibv_wq_init_attr *attr, struct mlx5dv_wq_init_attr *dv),
     (context, attr, dv))
CALL(MLX5, struct mlx5dv_devx_obj *, mlx5dv_devx_obj_create,
     (struct ibv_context *context, const void *in, size_t inlen, void *out, size_t outlen),
     (context, in, inlen, out, outlen))
CALL(MLX5, int, mlx5dv_devx_obj_modify,
     (struct mlx5dv_devx_obj *obj, const void *in, size_t inlen, void *out, size_t outlen),
     (obj, in, inlen, out, outlen))
CALL(MLX5, int, mlx5dv_devx_qp_modify,
     (struct ibv_qp *qp, const void *in, size_t inlen, void *out, size_t outlen),
     (qp, in, inlen, out, outlen))
CALL(MLX5, int, mlx5dv_devx_general_cmd,
     (struct ibv_context *context, const void *in, size_t inlen, void *out, size_t outlen),
     (context, in, inlen, out, outlen))
CALL(MLX5, int, mlx5dv_devx_obj_destroy, (struct mlx5dv_devx_obj *obj), (obj))
CALL(MLX5, struct mlx5dv_devx_umem *, mlx5dv_devx_umem_reg,
     (struct ibv_context *context, void *addr, size_t size, uint32_t access),
     (context, addr, size, access))
CALL(MLX5, struct mlx5dv_devx_umem *, mlx5dv_devx_umem_reg_ex,
     (struct ibv_context *context, struct mlx5dv_devx_umem_in *attr), (context, attr))
CALL(MLX5, int, mlx5dv_devx_umem_dereg, (struct mlx5dv_devx_umem *umem), (umem))
CALL(MLX5, struct mlx5dv_mkey *, mlx5dv_create_mkey, (struct mlx5dv_mkey_init_attr *attr), (attr))
CALL(MLX5, int, mlx5dv_destroy_mkey, (struct mlx5dv_mkey *mkey), (mkey))
#ifndef WITHOUT_mlx5dv_init_obj
CALL(MLX5_1_2, int, mlx5dv_init_obj, (struct mlx5dv_obj *objects, uint64_t kinds), (objects, kinds))
#endif
#ifndef WITHOUT_mlx5dv_reg_dmabuf_mr
CALL(MLX5, struct ibv_mr *, mlx5dv_reg_dmabuf_mr,
     (struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access, int dv),
     (pd, offset, length, iova, fd, access, dv))
#endif
