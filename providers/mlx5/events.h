/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* clang-format off */
#ifndef WITHOUT_rdma_core_mlx5_post_send
RDMA_EVENT(rdma_core_mlx5, post_send, DEBUG_LINE,
	"`ibv_post_send` built a work queue entry.",
	F_STR(dev, "the device")
	F_INT(uint32_t, src_qp_num, "the QP")
	F_STR(opcode, "the operation, in words")
	F_INT(uint32_t, bytes, "the sum of the scatter entries' lengths"))
#endif
