/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: completion channels, CQs, XRC domains, SRQs and WQs. */
/* clang-format off */
#define F_CHANNEL F_ID(channel, "the completion channel")
#define F_CQ F_ID(cq, "the completion queue")
#define F_XRCD F_ID(xrcd, "the XRC domain")
#define F_SRQ F_ID(srq, "the shared receive queue")
#define F_WQ F_ID(wq, "the work queue")
#define F_UNACKED_ASYNC \
	F_OPT(int64_t, unacked_async_events, "asynchronous events got and not acknowledged")

RDMA_CREATE(rdma_core_verbs, create_comp_channel, live_comp_channel,
	"A completion channel was created.",
	(F_CONTEXT), (F_CHANNEL F_INT(int32_t, fd, "its descriptor")), ())

RDMA_CALL(rdma_core_verbs, destroy_comp_channel,
	"A completion channel was destroyed.",
	(F_DEV F_CHANNEL), (), ())

RDMA_CREATE(rdma_core_verbs, create_cq, live_cq,
	"A completion queue was created.",
	(F_CONTEXT F_VERB
	 F_INT(int64_t, cqe, "the size asked for")
	 F_CHANNEL
	 F_INT(int32_t, comp_vector, "the interrupt vector")
	 F_OPT_HEX(wc_flags, "`IBV_WC_EX_WITH_*` bits of an extended CQ")
	 F_OPT_HEX(flags, "`IBV_CREATE_CQ_ATTR_*` bits")),
	(F_CQ F_INT(int32_t, actual_cqe, "the size given")), (MEMLOCK_FIELDS SHORTAGE_FIELDS))

RDMA_CALL(rdma_core_verbs, resize_cq,
	"A completion queue was resized.",
	(F_DEV F_CQ F_INT(int32_t, cqe, "the size asked for")),
	(F_INT(int32_t, actual_cqe, "the size given")), ())

RDMA_CALL(rdma_core_verbs, modify_cq,
	"A completion queue's moderation was changed.",
	(F_DEV F_CQ
	 F_OPT(int32_t, cq_count, "completions per event")
	 F_OPT(int32_t, cq_period, "microseconds per event")),
	(), ())

RDMA_EVENT(rdma_core_verbs, destroy_cq_enter, INFO,
	"`ibv_destroy_cq` was called. It waits until every event is acknowledged.",
	F_DEV F_CQ F_UNACKED_ASYNC
	F_OPT(int64_t, unacked_cq_events, "completion events got and not acknowledged"))

RDMA_CALL(rdma_core_verbs, destroy_cq,
	"A completion queue was destroyed.",
	(F_DEV F_CQ), (), ())

RDMA_CREATE(rdma_core_verbs, open_xrcd, live_xrcd,
	"An XRC domain was opened.",
	(F_CONTEXT
	 F_OPT(int32_t, fd, "the file that shares it")
	 F_OPT_HEX(oflags, "`O_*` bits")),
	(F_XRCD), ())

RDMA_CALL(rdma_core_verbs, close_xrcd,
	"An XRC domain was closed.",
	(F_DEV F_XRCD), (), ())

RDMA_CREATE(rdma_core_verbs, create_srq, live_srq,
	"A shared receive queue was created. The sizes are those given, or on failure asked for.",
	(F_CONTEXT F_VERB F_PD
	 F_ENUM(srq_type, srq_type, "its type")
	 F_INT(uint32_t, max_wr, "how many requests it holds")
	 F_INT(uint32_t, max_sge, "scatter entries per request")
	 F_XRCD F_CQ),
	(F_SRQ F_OPT(int64_t, srq_num, "the number of an XRC SRQ")), (MEMLOCK_FIELDS SHORTAGE_FIELDS))

RDMA_CALL(rdma_core_verbs, modify_srq,
	"A shared receive queue was resized or armed.",
	(F_DEV F_SRQ
	 F_OPT(int64_t, max_wr, "the new size")
	 F_OPT(int64_t, srq_limit, "the level below which it raises an event")),
	(), ())

RDMA_EVENT(rdma_core_verbs, destroy_srq_enter, INFO,
	"`ibv_destroy_srq` was called. It waits until every event is acknowledged.",
	F_DEV F_SRQ F_UNACKED_ASYNC)

RDMA_CALL(rdma_core_verbs, destroy_srq,
	"A shared receive queue was destroyed.",
	(F_DEV F_SRQ), (), ())

RDMA_CREATE(rdma_core_verbs, create_wq, live_wq,
	"A work queue was created. The sizes are those given, or on failure asked for.",
	(F_CONTEXT F_VERB F_PD F_CQ
	 F_INT(uint32_t, max_wr, "how many requests it holds")
	 F_INT(uint32_t, max_sge, "scatter entries per request")
	 F_OPT_HEX(create_flags, "`IBV_WQ_FLAGS_*` bits")),
	(F_WQ F_INT(uint32_t, wq_num, "its number")), (MEMLOCK_FIELDS SHORTAGE_FIELDS))

RDMA_CALL(rdma_core_verbs, modify_wq,
	"A work queue was changed.",
	(F_DEV F_WQ
	 F_ENUM(wq_state, wq_state, "the new state")
	 F_OPT_HEX(flags, "the new `IBV_WQ_FLAGS_*` bits")
	 F_OPT_HEX(flags_mask, "which of them change")),
	(), ())

RDMA_EVENT(rdma_core_verbs, destroy_wq_enter, INFO,
	"`ibv_destroy_wq` was called. It waits until every event is acknowledged.",
	F_DEV F_WQ F_UNACKED_ASYNC)

RDMA_CALL(rdma_core_verbs, destroy_wq,
	"A work queue was destroyed.",
	(F_DEV F_WQ), (), ())
