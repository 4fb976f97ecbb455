/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* clang-format off */
#ifndef WITHOUT_rdma_core_rxe_post_send
RDMA_EVENT(rdma_core_rxe, post_send, DEBUG_LINE,
	"`ibv_post_send` put a work request on the send queue.",
	F_STR(dev, "the device")
	F_INT(uint32_t, src_qp_num, "the QP")
	F_STR(opcode, "the operation, in words")
	F_INT(uint32_t, bytes, "the length of the message"))
#endif
