/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What rdma-trace sees from outside a process. No library fires these. */
/* clang-format off */

#define F_MOVED(name, queue) \
	F_OPT(int16_t, name, "1 if anything left " queue " between the looks")

RDMA_EVENT(rdma_core_dump, process, INFO,
	"A process was dumped. Its other events follow.",
	F_INT(int32_t, pid, "its pid, as the tool saw it")
	F_STR(procname, "its name")
	F_STR(state, "its letter in proc(5), such as S or T")
	F_INT(int32_t, threads, "how many threads it has")
	F_INT(int64_t, pause_ns, "the time between the two looks")
	F_INT(int64_t, cpu_ns, "the CPU time that it used in between")
	F_OPT(int64_t, changes, "how often it made, changed or destroyed an object in between")
	F_STR(missing, "what the dump lacks, and why")
	F_OPT(int64_t, looked_ns, "the time of the second look, in nanoseconds since 1970")
	F_OPT(int16_t, shared_memory_changed, "1 if memory that it shares changed in between")
	F_OPT(int16_t, knows_regions, "1 if the dump has all its memory regions")
	F_OPT(int16_t, signal, "of a core, the signal that it was made for, or 0"))

RDMA_EVENT(rdma_core_dump, thread, INFO,
	"What a thread was doing at the second look.",
	F_INT(int32_t, thread, "its id")
	F_STR(name, "its name")
	F_STR(state, "its letter in proc(5)")
	F_INT(int64_t, cpu_ns, "the CPU time that it used between the looks")
	F_STR(wchan, "the kernel function in which it sleeps")
	F_OPT(int32_t, syscall, "the number of the system call that it is in")
	F_STR(file, "what that call reads or controls, if it takes a descriptor"))

#define F_FRAME F_INT(uint32_t, frame, "the innermost, among the `frames` of rdma-trace.json")

RDMA_EVENT(rdma_core_dump, thread_stack, INFO,
	"A thread's stack, in samples that followed each other between the looks.",
	F_INT(int32_t, thread, "its id")
	F_FRAME
	F_INT(uint32_t, samples, "how many showed it")
	F_INT(uint32_t, changed, "how many of the innermost frames held other data in the sample before"))

RDMA_EVENT(rdma_core_dump, call_stack, INFO,
	"`rdma-trace record` puts this before a failure or a new object, at the same time.",
	F_STR(event, "that event's name, without its provider")
	F_FRAME)

RDMA_EVENT(rdma_core_dump, qp_queues, INFO,
	"A QP's queues, as its provider keeps them.",
	F_DEV F_QP
	F_INT(int32_t, sends, "entries of the send queue that are in use")
	F_OPT(int32_t, unfinished, "those that are known not to have completed")
	F_MOVED(sends_moved, "the send queue")
	F_OPT(int32_t, receives, "the most receives that were posted at any look; absent with an SRQ")
	F_MOVED(receives_moved, "the receive queue")
	F_OPT_HEX(wr_id, "that of the first unfinished send")
	F_STR(opcode, "its opcode, as in post_send")
	F_OPT(int16_t, needs_receive, "1 if that opcode takes a receive at the peer")
	F_OPT(int64_t, length, "its bytes")
	F_STR(last_opcode, "that of the send that was posted last, finished or not")
	F_OPT(int64_t, receive_length, "the bytes that the first receive has room for")
	TARGET_FIELDS
	F_OPT(int32_t, receive_room, "how many receives it can hold"))

RDMA_EVENT(rdma_core_dump, qp_sample, DEBUG,
	"`rdma-trace record` saw a change in the send queue of a QP that works without verbs.",
	F_DEV F_QP
	F_INT(int64_t, requests, "how many were posted since the last sample; an estimate if some had left the ring")
	F_INT(int64_t, bytes, "their bytes, likewise")
	F_INT(int32_t, sends, "those after the last completion")
	F_OPT(int32_t, unfinished, "those of them that ask for a completion")
	TARGET_FIELDS)

RDMA_EVENT(rdma_core_dump, cq_sample, DEBUG,
	"The same for a CQ.",
	F_DEV F_CQ
	F_OPT(int32_t, messages, "unpolled entries for messages that arrived")
	F_MOVED(moved, "the CQ"))

RDMA_EVENT(rdma_core_dump, cq_queue, INFO,
	"A CQ's entries. Where it is not known how far the program has polled, `moved` says whether any were added.",
	F_DEV F_CQ
	F_OPT(int32_t, completions, "entries that have not been polled")
	F_OPT(int32_t, waiting, "those that were there at the first look too")
	F_OPT(int32_t, messages, "those of them that are for a message that arrived")
	F_MOVED(moved, "the CQ")
	F_OPT(int16_t, failed, "1 if the first of them is an error"))

RDMA_EVENT(rdma_core_dump, srq_queue, INFO,
	"An SRQ's entries.",
	F_DEV F_SRQ
	F_INT(int32_t, receives, "the most receives that were posted at any look")
	F_MOVED(moved, "the SRQ"))

RDMA_EVENT(rdma_core_dump, kernel_qp, INFO,
	"A QP of the process, as the kernel reports it.",
	F_DEV
	F_OPT(int16_t, port_num, "its port")
	F_INT(uint32_t, qp_num, "its number")
	F_STR(qp_type, "such as IBV_QPT_RC")
	F_STR(qp_state, "such as IBV_QPS_RTS; the device may have changed it without telling the program")
	F_OPT(int64_t, dest_qp_num, "its peer's number")
	F_OPT(int64_t, sq_psn, "the send queue's PSN")
	F_OPT(int64_t, rq_psn, "the receive queue's PSN")
	F_OPT(int64_t, first_sq_psn, "sq_psn before the first look")
	F_OPT(int64_t, first_rq_psn, "rq_psn then"))

RDMA_EVENT(rdma_core_dump, kernel_cq, INFO,
	"A CQ of the process, as the kernel reports it.",
	F_DEV
	F_OPT(int64_t, number, "the kernel's number for it")
	F_OPT(int64_t, cqe, "its size"))

RDMA_EVENT(rdma_core_dump, kernel_mr, INFO,
	"An MR of the process, as the kernel reports it.",
	F_DEV
	F_OPT(int64_t, number, "the kernel's number for it")
	F_OPT(int64_t, length, "its bytes")
	F_OPT_HEX(lkey, "its local key; the kernel shows keys only to CAP_NET_ADMIN")
	F_OPT_HEX(rkey, "its remote key"))

RDMA_EVENT(rdma_core_dump, cm_id, INFO,
	"An rdma_cm_id of the process that is bound to a device, as the kernel reports it.",
	F_DEV
	F_OPT(int16_t, port_num, "its port")
	F_OPT(int64_t, qp_num, "the number of its QP")
	F_STR(state, "such as LISTEN or CONNECT")
	F_STR(src_addr, "its address and port")
	F_STR(dst_addr, "its peer's address and port"))

#undef F_FRAME
#undef F_MOVED
/* clang-format on */
