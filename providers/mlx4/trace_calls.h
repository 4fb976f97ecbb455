/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calls that trace_calls.c wraps. trace-subpkg/preload/calls.h has the form of a row. */
/* clang-format off */
CALL(MLX4, struct ibv_qp *, mlx4dv_create_qp,
     (struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
      struct mlx4dv_qp_init_attr *dv), (context, attr, dv))
