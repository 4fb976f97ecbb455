/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: queue pairs, address handles, flows and multicast. */
/* clang-format off */
#define F_QP \
	F_ID(qp, "the queue pair") \
	F_INT(uint32_t, qp_num, "its number")
#define F_AH F_ID(ah, "the address handle")

#define CAP_FIELDS \
	F_OPT(int64_t, max_send_wr, "the send queue's size") \
	F_OPT(int64_t, max_recv_wr, "the receive queue's size") \
	F_OPT(int64_t, max_send_sge, "scatter entries per send") \
	F_OPT(int64_t, max_recv_sge, "scatter entries per receive") \
	F_OPT(int64_t, max_inline_data, "bytes per inline send")

/* A struct ibv_ah_attr. The GRH's fields are absent unless is_global is 1. */
#define PATH_FIELDS(p) \
	F_OPT(int32_t, p##dlid, "the peer's LID") \
	F_OPT(int32_t, p##sl, "the service level") \
	F_OPT(int32_t, p##src_path_bits, "the low bits of the source LID") \
	F_OPT(int32_t, p##static_rate, "an `enum ibv_rate`") \
	F_OPT(int32_t, p##ah_port_num, "the port that the path leaves by") \
	F_OPT(int32_t, p##is_global, "1 if the path has a GRH") \
	F_STR(p##dgid, "the peer's GID") \
	F_OPT(int32_t, p##sgid_index, "the source GID's place in the port's table") \
	F_STR(p##sgid, "the GID in that place") \
	F_ENUM(gid_type, p##sgid_type, "its type") \
	F_OPT(int32_t, p##flow_label, "the flow label") \
	F_OPT(int32_t, p##hop_limit, "the hop limit") \
	F_OPT(int32_t, p##traffic_class, "the traffic class")

RDMA_CREATE(rdma_core_verbs, create_qp, live_qp,
	"A queue pair was created or opened. The sizes are those given, or on failure asked for.",
	(F_CONTEXT F_VERB
	 F_ENUM(qp_type, qp_type, "its type")
	 F_PD
	 F_ID(send_cq, "the CQ for its sends")
	 F_ID(recv_cq, "the CQ for its receives")
	 F_SRQ F_XRCD CAP_FIELDS
	 F_OPT(int32_t, sq_sig_all, "1 if every send gives a completion")
	 F_OPT_HEX(create_flags, "`IBV_QP_CREATE_*` bits")
	 F_OPT_HEX(send_ops_flags, "`IBV_QP_EX_WITH_*` bits")),
	(F_QP), (MEMLOCK_FIELDS SHORTAGE_FIELDS))

#define QP_ATTR_FIELDS F_DEV F_QP \
	F_ENUM(qp_type, qp_type, "its type") \
	F_HEX(uint32_t, attr_mask, "`IBV_QP_*` bits; the attributes that it lacks are absent") \
	F_ENUM(qp_state, old_state, "the state that libibverbs last knew") \
	F_ENUM(qp_state, qp_state, "the new state") \
	F_OPT(int64_t, dest_qp_num, "the peer's QP") \
	F_ENUM(mtu, path_mtu, "the path's MTU") \
	F_OPT(int64_t, rq_psn, "the first packet number expected") \
	F_OPT(int64_t, sq_psn, "the first packet number sent") \
	F_ENUM(qp_state, cur_qp_state, "the state that the caller assumes") \
	F_OPT(int32_t, en_sqd_async_notify, "1 for an event once drained") \
	F_OPT_HEX(qp_access_flags, "`IBV_ACCESS_*` bits that the peer may use") \
	F_OPT(int32_t, pkey_index, "the partition key's index") \
	F_OPT(int32_t, port_num, "the port") \
	F_OPT_HEX(qkey, "the Q_Key") \
	PATH_FIELDS() \
	F_OPT(int32_t, timeout, "the acknowledgement time-out: 4.096 us times 2 to this power") \
	F_OPT(int32_t, retry_cnt, "retries after a time-out") \
	F_OPT(int32_t, rnr_retry, "retries when the receiver is not ready; 7 is for ever") \
	F_OPT(int32_t, min_rnr_timer, "the code for the wait that it asks of a sender") \
	F_OPT(int32_t, max_rd_atomic, "reads and atomics in flight from it") \
	F_OPT(int32_t, max_dest_rd_atomic, "reads and atomics in flight to it") \
	F_ENUM(mig_state, path_mig_state, "the path migration state") \
	PATH_FIELDS(alt_) \
	F_OPT(int32_t, alt_pkey_index, "the alternate path's partition key index") \
	F_OPT(int32_t, alt_port_num, "the alternate path's port") \
	F_OPT(int32_t, alt_timeout, "the alternate path's time-out") \
	CAP_FIELDS \
	F_OPT(int64_t, rate_limit, "the rate limit in kbit/s")

RDMA_CALL(rdma_core_verbs, modify_qp,
	"A queue pair's state or attributes were changed. `alt_` fields are the alternate path's.",
	(QP_ATTR_FIELDS), (), ())

RDMA_EVENT_LIKE(rdma_core_verbs, live_qp_attr, modify_qp, INFO,
	"In a state dump: all that `modify_qp` has set since the QP was last reset.",
	QP_ATTR_FIELDS)

RDMA_EVENT(rdma_core_verbs, destroy_qp_enter, INFO,
	"`ibv_destroy_qp` was called. It waits until every event is acknowledged.",
	F_DEV F_QP F_UNACKED_ASYNC)

RDMA_CALL(rdma_core_verbs, destroy_qp,
	"A queue pair was destroyed.",
	(F_DEV F_QP), (), ())

RDMA_CREATE(rdma_core_verbs, create_ah, live_ah,
	"An address handle was created.",
	(F_DEV F_PD PATH_FIELDS()), (F_AH), ())

RDMA_CALL(rdma_core_verbs, destroy_ah,
	"An address handle was destroyed.",
	(F_DEV F_AH), (), ())

RDMA_CREATE(rdma_core_verbs, create_flow, live_flow,
	"A steering rule was attached to a queue pair.",
	(F_DEV F_QP
	 F_ENUM(flow_attr_type, type, "its type")
	 F_INT(uint16_t, priority, "its priority")
	 F_INT(uint8_t, num_of_specs, "how many filters and actions it has")
	 F_INT(uint8_t, port_num, "the port")
	 F_HEX(uint32_t, flags, "`IBV_FLOW_ATTR_FLAGS_*` bits")),
	(F_ID(flow, "the rule")), ())

RDMA_CALL(rdma_core_verbs, destroy_flow,
	"A steering rule was removed.",
	(F_DEV F_ID(flow, "the rule")), (), ())

#define MCAST_ARGS (F_DEV F_QP \
	F_STR(gid, "the group's GID") \
	F_INT(uint16_t, lid, "the group's LID"))

RDMA_CREATE(rdma_core_verbs, attach_mcast, live_mcast,
	"A queue pair joined a multicast group.",
	MCAST_ARGS, (), ())

RDMA_CALL_LIKE(rdma_core_verbs, detach_mcast, attach_mcast,
	"A queue pair left a multicast group.",
	MCAST_ARGS, (), ())
