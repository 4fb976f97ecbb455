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
#ifndef WITHOUT_mlx5dv_reg_dmabuf_mr
CALL(MLX5, struct ibv_mr *, mlx5dv_reg_dmabuf_mr,
     (struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access, int dv),
     (pd, offset, length, iova, fd, access, dv))
#endif
