/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The verbs that trace_hooks.c wraps. trace-subpkg/preload/calls.h has the form of a row. */
/* clang-format off */
CALL(VERBS, struct ibv_context *, ibv_import_device, (int fd), (fd))
CALL(VERBS, struct ibv_mr *, ibv_reg_mr_iova2,
     (struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned int access),
     (pd, addr, length, iova, access))
CALL(VERBS, struct ibv_mr *, ibv_reg_dmabuf_mr,
     (struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access),
     (pd, offset, length, iova, fd, access))
CALL(VERBS_1_1, int, ibv_rereg_mr,
     (struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *addr, size_t length, int access),
     (mr, flags, pd, addr, length, access))
CALL(VERBS, struct ibv_comp_channel *, ibv_create_comp_channel, (struct ibv_context *context),
     (context))
CALL(VERBS, int, ibv_destroy_comp_channel, (struct ibv_comp_channel *channel), (channel))
CALL(VERBS_1_1, int, ibv_get_cq_event,
     (struct ibv_comp_channel *channel, struct ibv_cq **cq, void **cq_context),
     (channel, cq, cq_context))
CALL(VERBS_1_1, void, ibv_ack_cq_events, (struct ibv_cq *cq, unsigned int count), (cq, count))
CALL(VERBS_1_1, int, ibv_get_async_event,
     (struct ibv_context *context, struct ibv_async_event *event), (context, event))
CALL(VERBS_1_1, void, ibv_ack_async_event, (struct ibv_async_event *event), (event))
