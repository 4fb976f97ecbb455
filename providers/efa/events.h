/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* clang-format off */
#undef EFA_POST_LENGTH
#if RDMA_TRACE_UPSTREAM_MAJOR >= 58
#define EFA_POST_LENGTH F_INT(uint32_t, length, "the length of the message (from rdma-core 58 on)")
#else
#define EFA_POST_LENGTH
#endif

#ifndef WITHOUT_rdma_core_efa_post_recv
RDMA_EVENT(rdma_core_efa, post_recv, DEBUG_LINE,
	"A work request was put on the receive queue.",
	F_STR(dev_name, "the device")
	F_INT(uint64_t, wr_id, "the program's name for the request")
	F_INT(uint32_t, qp_num, "the QP")
	F_INT(int, num_sge, "how many scatter entries it has"))
#endif

#ifndef WITHOUT_rdma_core_efa_post_send
RDMA_EVENT(rdma_core_efa, post_send, DEBUG_LINE,
	"A send queue entry was built.",
	F_STR(dev_name, "the device")
	F_INT(uint64_t, wr_id, "the program's name for the request")
	F_INT(uint8_t, op_type, "the device's operation code")
	F_INT(uint32_t, src_qp_num, "the QP")
	F_INT(uint32_t, dst_qp_num, "the peer's QP")
	F_INT(uint16_t, ah_num, "the device's number for the address handle")
	EFA_POST_LENGTH)
#endif

#ifndef WITHOUT_rdma_core_efa_process_completion
RDMA_EVENT(rdma_core_efa, process_completion, DEBUG_LINE,
	"A completion was polled.",
	F_STR(dev_name, "the device")
	F_INT(uint64_t, wr_id, "the program's name for the request")
	F_INT(int, status, "an `enum ibv_wc_status`")
	F_INT(int, opcode, "an `enum ibv_wc_opcode`")
	F_INT(uint32_t, src_qp_num, "the QP that sent")
	F_INT(uint32_t, dst_qp_num, "the QP that received; all ones for a send")
	F_INT(uint16_t, ah_num, "the sender's address handle; all ones for a send")
	F_INT(uint32_t, length, "bytes received"))
#endif
