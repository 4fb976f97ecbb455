/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The control verbs that go through a context's private table with the arguments that the program
 * gave, as CONTROL(library, result, verb, its context, parameters, arguments). It is included once
 * for each use. The order is part of the ABI.
 */
/* clang-format off */
CONTROL(VERBS_1_1, struct ibv_pd *, alloc_pd, context, (struct ibv_context *context), (context))
CONTROL(VERBS, struct ibv_pd *, import_pd, context, (struct ibv_context *context, uint32_t handle),
     (context, handle))
CONTROL(VERBS_1_1, int, dealloc_pd, pd->context, (struct ibv_pd *pd), (pd))
CONTROL(VERBS, void, unimport_pd, pd->context, (struct ibv_pd *pd), (pd))
CONTROL(VERBS, struct ibv_mr *, import_mr, pd->context, (struct ibv_pd *pd, uint32_t handle),
     (pd, handle))
CONTROL(VERBS, void, unimport_mr, mr->context, (struct ibv_mr *mr), (mr))
CONTROL(VERBS_1_1, int, resize_cq, cq->context, (struct ibv_cq *cq, int cqe), (cq, cqe))
CONTROL(VERBS_1_1, int, destroy_cq, cq->context, (struct ibv_cq *cq), (cq))
CONTROL(VERBS_1_1, struct ibv_srq *, create_srq, pd->context,
     (struct ibv_pd *pd, struct ibv_srq_init_attr *attr), (pd, attr))
CONTROL(VERBS_1_1, int, modify_srq, srq->context,
     (struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask), (srq, attr, mask))
CONTROL(VERBS_1_1, int, destroy_srq, srq->context, (struct ibv_srq *srq), (srq))
CONTROL(VERBS_1_1, struct ibv_qp *, create_qp, pd->context,
     (struct ibv_pd *pd, struct ibv_qp_init_attr *attr), (pd, attr))
CONTROL(VERBS_1_1, int, modify_qp, qp->context,
     (struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask), (qp, attr, mask))
CONTROL(VERBS_1_1, int, destroy_qp, qp->context, (struct ibv_qp *qp), (qp))
CONTROL(VERBS_1_1, struct ibv_ah *, create_ah, pd->context,
     (struct ibv_pd *pd, struct ibv_ah_attr *attr), (pd, attr))
CONTROL(VERBS_1_1, int, destroy_ah, ah->context, (struct ibv_ah *ah), (ah))
CONTROL(VERBS_1_1, int, attach_mcast, qp->context,
     (struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid), (qp, gid, lid))
CONTROL(VERBS_1_1, int, detach_mcast, qp->context,
     (struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid), (qp, gid, lid))
#undef CONTROL
