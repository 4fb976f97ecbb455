/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue of rdma_core_cm. */
/* clang-format off */
#undef CM_EVENTS_SINCE_60
#if RDMA_TRACE_UPSTREAM_MAJOR >= 60
#define CM_EVENTS_SINCE_60 \
	LABEL(RDMA_CM_EVENT_ADDRINFO_RESOLVED) LABEL(RDMA_CM_EVENT_ADDRINFO_ERROR) \
	LABEL(RDMA_CM_EVENT_USER) LABEL(RDMA_CM_EVENT_INTERNAL)
#else
#define CM_EVENTS_SINCE_60
#endif

RDMA_ERRNO_ENUM(rdma_core_cm)

RDMA_ENUM(rdma_core_cm, cm_event_type,
	LABEL(RDMA_CM_EVENT_ADDR_RESOLVED) LABEL(RDMA_CM_EVENT_ADDR_ERROR)
	LABEL(RDMA_CM_EVENT_ROUTE_RESOLVED) LABEL(RDMA_CM_EVENT_ROUTE_ERROR)
	LABEL(RDMA_CM_EVENT_CONNECT_REQUEST) LABEL(RDMA_CM_EVENT_CONNECT_RESPONSE)
	LABEL(RDMA_CM_EVENT_CONNECT_ERROR) LABEL(RDMA_CM_EVENT_UNREACHABLE)
	LABEL(RDMA_CM_EVENT_REJECTED) LABEL(RDMA_CM_EVENT_ESTABLISHED)
	LABEL(RDMA_CM_EVENT_DISCONNECTED) LABEL(RDMA_CM_EVENT_DEVICE_REMOVAL)
	LABEL(RDMA_CM_EVENT_MULTICAST_JOIN) LABEL(RDMA_CM_EVENT_MULTICAST_ERROR)
	LABEL(RDMA_CM_EVENT_ADDR_CHANGE) LABEL(RDMA_CM_EVENT_TIMEWAIT_EXIT)
	CM_EVENTS_SINCE_60)

RDMA_ENUM(rdma_core_cm, port_space,
	LABEL(RDMA_PS_IPOIB) LABEL(RDMA_PS_TCP) LABEL(RDMA_PS_UDP) LABEL(RDMA_PS_IB))

/* The kernel's names: rdma-core has no header for them. */
RDMA_ENUM(rdma_core_cm, reject_reason, LABEL_ABSENT
	RDMA_LABEL("IB_CM_REJ_NO_QP", 1)
	RDMA_LABEL("IB_CM_REJ_NO_RESOURCES", 3)
	RDMA_LABEL("IB_CM_REJ_TIMEOUT", 4)
	RDMA_LABEL("IB_CM_REJ_UNSUPPORTED", 5)
	RDMA_LABEL("IB_CM_REJ_INVALID_COMM_ID", 6)
	RDMA_LABEL("IB_CM_REJ_INVALID_SERVICE_ID", 8)
	RDMA_LABEL("IB_CM_REJ_INVALID_TRANSPORT_TYPE", 9)
	RDMA_LABEL("IB_CM_REJ_STALE_CONN", 10)
	RDMA_LABEL("IB_CM_REJ_INVALID_GID", 12)
	RDMA_LABEL("IB_CM_REJ_INVALID_LID", 13)
	RDMA_LABEL("IB_CM_REJ_INVALID_MTU", 26)
	RDMA_LABEL("IB_CM_REJ_INSUFFICIENT_RESP_RESOURCES", 27)
	RDMA_LABEL("IB_CM_REJ_CONSUMER_DEFINED", 28)
	RDMA_LABEL("IB_CM_REJ_INVALID_RNR_RETRY", 29)
	RDMA_LABEL("IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED", 35))

#define F_CM_PID F_INT(int32_t, pid, "the process")
#define F_CM_ID F_CM_PID \
	F_HEX(uint64_t, id, "the CM id's address, which names it until `destroy_id`")
#define F_CM_CHANNEL F_OPT(int32_t, channel, "the event channel's descriptor")
#define F_CM_ENDS F_CM_ID \
	F_STR(dev, "the device, once the id is bound to one") \
	F_STR(src_addr, "the local address and port") \
	F_STR(dst_addr, "the peer's address and port")
#define F_CM_TIMEOUT F_INT(int32_t, timeout_ms, "how long to try")
#define F_CM_PRIVATE_DATA F_OPT(int32_t, private_data_len, "how many bytes of private data")
#define CM_PARAM_FIELDS \
	F_OPT(int32_t, responder_resources, "reads and atomics in flight to this end") \
	F_OPT(int32_t, initiator_depth, "reads and atomics in flight from this end") \
	F_OPT(int32_t, retry_count, "retries after a time-out") \
	F_OPT(int32_t, rnr_retry_count, "retries when the receiver is not ready") \
	F_OPT(int32_t, flow_control, "1 for hardware flow control") \
	F_CM_PRIVATE_DATA
#define F_CM_QP F_OPT(int32_t, qp_num, "the local QP")

RDMA_CALL(rdma_core_cm, create_event_channel,
	"An event channel was created.",
	(F_CM_PID F_INT(uint32_t, format_version, "the version of this trace's format")),
	(F_CM_CHANNEL), ())

RDMA_CALL(rdma_core_cm, create_id,
	"A CM id was created. That of a connection request first shows in `get_cm_event`.",
	(F_CM_PID F_CM_CHANNEL F_ENUM(port_space, ps, "its port space")),
	(F_HEX(uint64_t, id, "its address, which names it until `destroy_id`")), ())

RDMA_CALL(rdma_core_cm, bind_addr,
	"A CM id was bound to a local address.", (F_CM_ENDS), (), ())

RDMA_CALL(rdma_core_cm, resolve_addr,
	"Address resolution was started. A CM event has the outcome.",
	(F_CM_ENDS F_CM_TIMEOUT), (), ())

RDMA_CALL_LIKE(rdma_core_cm, resolve_route, resolve_addr,
	"Route resolution was started. A CM event has the outcome.",
	(F_CM_ENDS F_CM_TIMEOUT), (), ())

RDMA_CALL(rdma_core_cm, listen,
	"A CM id began to listen.",
	(F_CM_ENDS F_INT(int32_t, backlog, "how many requests may wait")), (), ())

RDMA_CALL(rdma_core_cm, connect,
	"A connection was requested. A CM event has the outcome.",
	(F_CM_ENDS F_CM_QP CM_PARAM_FIELDS), (), ())

RDMA_CALL_LIKE(rdma_core_cm, accept, connect,
	"A connection request was accepted.",
	(F_CM_ENDS F_CM_QP CM_PARAM_FIELDS), (), ())

RDMA_CALL(rdma_core_cm, reject,
	"A connection request was rejected.",
	(F_CM_ENDS F_CM_PRIVATE_DATA), (), ())

RDMA_CALL_LIKE(rdma_core_cm, establish, bind_addr,
	"A program that manages its own QP completed a connection.", (F_CM_ENDS), (), ())

RDMA_CALL(rdma_core_cm, disconnect,
	"A connection was closed.", (F_CM_ENDS F_CM_QP), (), ())

RDMA_EVENT(rdma_core_cm, destroy_id_enter, INFO,
	"`rdma_destroy_id` was called. It waits until every event is acknowledged.", F_CM_ID)

RDMA_CALL(rdma_core_cm, destroy_id,
	"A CM id was destroyed.", (F_CM_ID), (), ())

RDMA_EVENT(rdma_core_cm, get_cm_event_enter, INFO,
	"`rdma_get_cm_event` was called on a channel that blocks.", F_CM_PID F_CM_CHANNEL)

#define F_CM_EVENT F_ENUM(cm_event_type, event, "what happened")
#define F_CM_LISTEN_ID F_HEX(uint64_t, listen_id, "the listener of a connection request; otherwise 0")
#define CM_EVENT_FIELDS F_CM_ENDS F_CM_EVENT \
	F_INT(int32_t, status, "0, a negative errno, or the transport's reason") \
	F_ENUM(reject_reason, reject_reason, "the status of a rejection on InfiniBand or RoCE") \
	F_CM_LISTEN_ID F_CM_QP \
	F_OPT(int32_t, remote_qpn, "the peer's QP") \
	CM_PARAM_FIELDS

RDMA_EVENT(rdma_core_cm, get_cm_event, INFO,
	"A CM event that is no error was got.", CM_EVENT_FIELDS)

RDMA_EVENT_LIKE(rdma_core_cm, cm_error, get_cm_event, WARNING,
	"A CM event that reports an error was got.", CM_EVENT_FIELDS)

RDMA_EVENT(rdma_core_cm, get_cm_event_failed, WARNING,
	"`get_cm_event` failed, other than by finding nothing.", F_CM_PID F_CM_CHANNEL F_ERRNO)

RDMA_EVENT(rdma_core_cm, ack_cm_event, INFO,
	"A CM event was acknowledged.", F_CM_ID F_CM_EVENT F_CM_LISTEN_ID)
