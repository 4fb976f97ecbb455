/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: completion events and asynchronous events. */
/* clang-format off */
#define ARM_FIELDS F_CQ F_INT(int32_t, solicited_only, "1 to wake only for solicited completions")

RDMA_EVENT(rdma_core_verbs, req_notify_cq, DEBUG,
	"A completion queue was armed.", ARM_FIELDS)

RDMA_EVENT(rdma_core_verbs, req_notify_cq_failed, WARNING,
	"`req_notify_cq` failed.", ARM_FIELDS F_ERRNO)

RDMA_EVENT(rdma_core_verbs, get_cq_event_enter, DEBUG,
	"`ibv_get_cq_event` was called on a channel that blocks.", F_CHANNEL)

RDMA_EVENT(rdma_core_verbs, get_cq_event, DEBUG,
	"A completion event was got.", F_CHANNEL F_CQ)

RDMA_EVENT(rdma_core_verbs, get_cq_event_failed, WARNING,
	"`get_cq_event` failed, other than by finding nothing.", F_CHANNEL F_ERRNO)

RDMA_EVENT(rdma_core_verbs, ack_cq_events, DEBUG,
	"Completion events were acknowledged.",
	F_CQ F_INT(uint32_t, nevents, "how many"))

#define ASYNC_FIELDS F_CONTEXT \
	F_ENUM(event_type, event_type, "what happened") \
	F_ID(object, "the CQ, QP, SRQ or WQ that it is about") \
	F_OPT(int64_t, qp_num, "the number of that QP") \
	F_OPT(int32_t, port_num, "the port that it is about")

RDMA_EVENT(rdma_core_verbs, get_async_event_enter, INFO,
	"`ibv_get_async_event` was called on a device that blocks.", F_CONTEXT)

RDMA_EVENT(rdma_core_verbs, get_async_event, INFO,
	"An asynchronous event that is no error was got.", ASYNC_FIELDS)

RDMA_EVENT_LIKE(rdma_core_verbs, async_error, get_async_event, WARNING,
	"An asynchronous event that reports an error was got.", ASYNC_FIELDS)

RDMA_EVENT(rdma_core_verbs, get_async_event_failed, WARNING,
	"`get_async_event` failed, other than by finding nothing.", F_CONTEXT F_ERRNO)

RDMA_EVENT_LIKE(rdma_core_verbs, ack_async_event, get_async_event, INFO,
	"An asynchronous event was acknowledged. For a port's or a device's, the device is absent.",
	ASYNC_FIELDS)
