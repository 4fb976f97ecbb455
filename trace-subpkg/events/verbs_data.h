/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: work requests and completions. */
/* clang-format off */
#define F_WR_ID F_INT(uint64_t, wr_id, "the program's name for the request")
#define F_LENGTH F_OPT(int64_t, length, "the bytes that it covers")
#define F_NUM_SGE F_INT(int32_t, num_sge, "how many scatter entries it has")

/* The lists are empty where length is absent: they were not safe to read. */
#define SGE_COUNT (e->sge_addr ? e->num_sge : 0)
#define SGE_FIELDS \
	F_SEQ_HEX(uint64_t, sge_addr, SGE_COUNT, "each entry's address") \
	F_SEQ(uint32_t, sge_length, SGE_COUNT, "each entry's length") \
	F_SEQ_HEX(uint32_t, sge_lkey, (e->sge_lkey ? e->num_sge : 0), \
		  "each entry's key; empty for inline data")

#define REFUSAL_FIELDS \
	F_OPT(int32_t, index, "its place in the chain, from 0; absent if the provider does not say") \
	F_ERRNO

#define SEND_FIELDS F_QP F_WR_ID \
	F_ENUM(wr_opcode, opcode, "the operation") \
	F_HEX(uint32_t, send_flags, "`IBV_SEND_*` bits") \
	F_LENGTH F_NUM_SGE

RDMA_EVENT(rdma_core_verbs, post_send, DEBUG,
	"A send request was accepted, by `ibv_post_send` or `ibv_wr_complete`.",
	SEND_FIELDS
	F_OPT_HEX(remote_addr, "the address at the peer")
	F_OPT_HEX(rkey, "the key to use there, or the one to bind or invalidate")
	F_ID(ah, "a datagram's address handle")
	F_OPT(int32_t, remote_qpn, "a datagram's destination QP, or on XRC the destination SRQ")
	F_OPT_HEX(remote_qkey, "a datagram's Q_Key")
	SGE_FIELDS)

RDMA_EVENT(rdma_core_verbs, post_send_failed, WARNING,
	"A send request was refused, and those after it were not posted. `ibv_wr_complete` refuses a whole batch, of which this is the first.",
	SEND_FIELDS REFUSAL_FIELDS
	F_OPT(int32_t, batch, "how many requests `ibv_wr_complete` refused"))

#define RECV_EVENTS(name, what, ...) \
	RDMA_EVENT(rdma_core_verbs, name, DEBUG, \
		"A receive request was posted to " what ".", \
		__VA_ARGS__ F_WR_ID F_LENGTH F_NUM_SGE SGE_FIELDS) \
	RDMA_EVENT(rdma_core_verbs, name##_failed, WARNING, \
		"A receive request was refused by " what ", and those after it were not posted.", \
		__VA_ARGS__ F_WR_ID F_LENGTH F_NUM_SGE REFUSAL_FIELDS)

RECV_EVENTS(post_recv, "a queue pair", F_QP)
RECV_EVENTS(post_srq_recv, "a shared receive queue", F_SRQ)
RECV_EVENTS(post_wq_recv, "a work queue", F_WQ)

#define COMPLETION_FIELDS F_CQ \
	F_OPT(int32_t, qp_num, "the QP; absent if an extended CQ was made without it") \
	F_WR_ID \
	F_ENUM(wc_status, status, "the outcome")

RDMA_EVENT(rdma_core_verbs, completion, DEBUG,
	"A successful work completion was polled, by `ibv_poll_cq`, `ibv_start_poll` or `ibv_next_poll`.",
	COMPLETION_FIELDS
	F_ENUM(wc_opcode, opcode, "the operation")
	F_OPT(int64_t, byte_len, "bytes that arrived, for a receive, read or atomic")
	F_HEX(uint32_t, wc_flags, "`IBV_WC_*` bits")
	F_OPT(int32_t, src_qp, "the sender of a datagram")
	F_OPT_HEX(invalidated_rkey, "the key that a receive invalidated"))

RDMA_EVENT(rdma_core_verbs, completion_failed, WARNING,
	"A work completion with an error was polled. The device supplies nothing else.",
	COMPLETION_FIELDS
	F_HEX(uint32_t, vendor_err, "the device's own status"))

RDMA_EVENT(rdma_core_verbs, poll_cq_failed, WARNING,
	"Polling itself failed.",
	F_CQ F_INT(int32_t, result, "what the call returned"))
