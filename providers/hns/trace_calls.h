/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calls that trace_calls.c wraps. trace-subpkg/preload/calls.h has the form of a row. */
/* clang-format off */
#ifndef WITHOUT_hnsdv_create_qp
CALL(HNS, struct ibv_qp *, hnsdv_create_qp,
     (struct ibv_context *context, struct ibv_qp_init_attr_ex *attr, struct hnsdv_qp_init_attr *dv),
     (context, attr, dv))
#endif
