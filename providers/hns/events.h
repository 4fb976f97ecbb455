/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* clang-format off */
#ifndef WITHOUT_rdma_core_hns_post_send
RDMA_EVENT(rdma_core_hns, post_send, DEBUG_LINE,
	"A send queue entry was built.",
	F_STR(dev_name, "the device")
	F_HEX(uint64_t, wr_id, "the program's name for the request")
	F_HEX(int32_t, num_sge, "how many scatter entries hold data")
	F_HEX(uint32_t, lqpn, "the QP")
	F_HEX(uint32_t, rqpn, "the peer's QP on UD; otherwise all ones")
	F_HEX(uint32_t, send_flags, "`IBV_SEND_*` bits")
	F_HEX(uint32_t, msg_len, "the length of the message")
	F_HEX(uint8_t, opcode, "an `enum ibv_wr_opcode`; the device's own code after `ibv_wr_*`")
	F_HEX(uint8_t, sl, "the service level")
	F_HEX(uint8_t, t_class, "the traffic class on UD; otherwise all ones"))
#endif

#ifndef WITHOUT_rdma_core_hns_post_recv
RDMA_EVENT(rdma_core_hns, post_recv, DEBUG_LINE,
	"A work request was put on a receive queue.",
	F_STR(dev_name, "the device")
	F_HEX(uint64_t, wr_id, "the program's name for the request")
	F_HEX(int32_t, num_sge, "how many scatter entries it has")
	F_HEX(uint32_t, rqn, "the number of the QP or SRQ")
	F_HEX(uint8_t, is_srq, "1 for an SRQ"))
#endif

#ifndef WITHOUT_rdma_core_hns_poll_cq
RDMA_EVENT(rdma_core_hns, poll_cq, DEBUG_LINE,
	"A completion was polled.",
	F_STR(dev_name, "the device")
	F_HEX(uint64_t, wr_id, "the program's name for the request")
	F_HEX(uint8_t, status, "an `enum ibv_wc_status`")
	F_HEX(uint8_t, opcode, "an `enum ibv_wc_opcode`")
	F_HEX(uint8_t, wc_flags, "`IBV_WC_*` bits")
	F_HEX(uint8_t, vendor_err, "the device's own status")
	F_HEX(uint8_t, pktype, "the packet type of a UD receive; otherwise all ones")
	F_HEX(uint32_t, lqpn, "the QP")
	F_HEX(uint32_t, rqpn, "the sender's QP of a UD receive; otherwise all ones")
	F_HEX(uint32_t, byte_len, "bytes transferred"))
#endif
