/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The calls that trace_calls.c wraps. trace-subpkg/preload/calls.h has the form of a row. */
/* clang-format off */
CALL(EFA, struct ibv_cq_ex *, efadv_create_cq,
     (struct ibv_context *context, struct ibv_cq_init_attr_ex *attr, struct efadv_cq_init_attr *dv,
      uint32_t size), (context, attr, dv, size))
CALL(EFA, struct ibv_qp *, efadv_create_driver_qp,
     (struct ibv_pd *pd, struct ibv_qp_init_attr *attr, uint32_t type), (pd, attr, type))
CALL(EFA, struct ibv_qp *, efadv_create_qp_ex,
     (struct ibv_context *context, struct ibv_qp_init_attr_ex *attr, struct efadv_qp_init_attr *dv,
      uint32_t size), (context, attr, dv, size))
#ifndef WITHOUT_efadv_query_cq
CALL(EFA, int, efadv_query_cq, (struct ibv_cq *cq, struct efadv_cq_attr *attr, uint32_t size),
     (cq, attr, size))
#endif
