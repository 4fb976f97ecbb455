/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: queues that a program works on without verbs, and mlx5's DEVX. */

/* clang-format off */
RDMA_ENUM(rdma_core_verbs, devx_command,
	RDMA_LABEL("QUERY_HCA_CAP", 0x100) RDMA_LABEL("CREATE_MKEY", 0x200)
	RDMA_LABEL("CREATE_CQ", 0x400) RDMA_LABEL("CREATE_QP", 0x500)
	RDMA_LABEL("RST2INIT_QP", 0x502) RDMA_LABEL("INIT2RTR_QP", 0x503)
	RDMA_LABEL("RTR2RTS_QP", 0x504) RDMA_LABEL("RTS2RTS_QP", 0x505)
	RDMA_LABEL("2ERR_QP", 0x507) RDMA_LABEL("2RST_QP", 0x50a)
	RDMA_LABEL("INIT2INIT_QP", 0x50e) RDMA_LABEL("CREATE_DCT", 0x710)
	RDMA_LABEL("DRAIN_DCT", 0x712) RDMA_LABEL("CREATE_XRQ", 0x717)
	RDMA_LABEL("QUERY_LAG", 0x842) RDMA_LABEL("CREATE_RMP", 0x90c)
	RDMA_LABEL("CREATE_GENERAL_OBJECT", 0xa00))

RDMA_ENUM(rdma_core_verbs, firmware_status, LABEL_ABSENT
	RDMA_LABEL("INTERNAL_ERROR", 0x1) RDMA_LABEL("BAD_OPCODE", 0x2)
	RDMA_LABEL("BAD_PARAMETER", 0x3) RDMA_LABEL("BAD_SYSTEM_STATE", 0x4)
	RDMA_LABEL("BAD_RESOURCE", 0x5) RDMA_LABEL("RESOURCE_BUSY", 0x6)
	RDMA_LABEL("LIMIT_EXCEEDED", 0x8) RDMA_LABEL("BAD_RESOURCE_STATE", 0x9)
	RDMA_LABEL("BAD_INDEX", 0xa) RDMA_LABEL("NO_RESOURCES", 0xf)
	RDMA_LABEL("BAD_QP_STATE", 0x10) RDMA_LABEL("BAD_INPUT_LENGTH", 0x50)
	RDMA_LABEL("BAD_OUTPUT_LENGTH", 0x51))

RDMA_EVENT(rdma_core_verbs, devx_command_failed, WARNING,
	"A DEVX command was refused. Those that succeed give the events of verbs, such as `create_qp`.",
	F_DEV F_VERB
	F_ID(object, "the object that it was for, or the open device")
	F_ENUM(devx_command, command, "its opcode")
	F_DURATION F_ERRNO
	F_ENUM(firmware_status, firmware_status, "absent if the kernel refused it")
	F_OPT_HEX(syndrome, "the firmware's own code for the reason"))

#define DIRECT_FIELDS F_DEV \
	F_ID(object, "the QP, CQ or SRQ") \
	F_STR(unreadable, "why its ring cannot be read, if that is known")

RDMA_EVENT(rdma_core_verbs, direct_queue, INFO,
	"The program has a queue's ring, and may work on it without verbs.", DIRECT_FIELDS)
RDMA_EVENT_LIKE(rdma_core_verbs, live_direct_queue, direct_queue, INFO,
	"In a state dump: a queue that `direct_queue` describes.", DIRECT_FIELDS)

#define TARGET_FIELDS \
	F_OPT(int32_t, remote_qpn, "on DC and UD, the DCT or QP that the request goes to") \
	F_OPT(int32_t, dlid, "that one's LID") \
	F_STR(dgid, "that one's GID")

RDMA_EVENT(rdma_core_verbs, direct_error, WARNING,
	"Such a CQ held an error other than a flush. The time is that of the look, and one error may be seen twice. The request's fields are absent once it has left its ring.",
	F_DEV F_CQ F_QP
	F_ENUM(wc_status, status, "the outcome, as verbs would give it")
	F_HEX(uint32_t, vendor_err, "the device's own status")
	F_OPT_HEX(syndrome, "mlx5's syndrome")
	F_INT(int32_t, is_receive, "1 for a receive")
	F_INT(int32_t, index, "the request's number in its queue, as the device counts")
	F_ENUM(wr_opcode, opcode, "the operation")
	F_LENGTH
	F_OPT_HEX(remote_addr, "the address at the peer")
	F_OPT_HEX(rkey, "the key to use there")
	F_OPT_HEX(local_addr, "the address of its only scatter entry")
	F_OPT(int64_t, local_length, "that entry's length")
	F_OPT_HEX(lkey, "that entry's key")
	TARGET_FIELDS)

RDMA_EVENT(rdma_core_verbs, direct_end, INFO,
	"The process aborts or exits, and all such CQs were searched for errors.",
	F_INT(int32_t, pid, "the process"))
