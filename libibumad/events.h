/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue of rdma_core_umad. */
/* clang-format off */
#include "enums.h"

#define F_UMAD_PID F_INT(int32_t, pid, "the process")
#define F_UMAD_FD F_INT(int32_t, fd, "the open port")
#define F_UMAD_AGENT F_INT(int32_t, agent, "the agent")
#define F_UMAD_CLASS F_ENUM(mad_class, mgmt_class, "the management class")

RDMA_CALL(rdma_core_umad, open_port,
	"A port was opened.",
	(F_UMAD_PID
	 F_INT(uint32_t, format_version, "the version of this trace's format")
	 F_STR(dev, "the device asked for; absent for the default")
	 F_OPT(int32_t, port_num, "the port asked for; absent for the default")),
	(F_UMAD_FD), ())

RDMA_EVENT(rdma_core_umad, close_port, INFO,
	"A port was closed.", F_UMAD_PID F_UMAD_FD)

RDMA_CALL(rdma_core_umad, register_agent,
	"An agent was registered, by `umad_register`, `umad_register2` or `umad_register_oui`.",
	(F_UMAD_PID F_UMAD_FD F_UMAD_CLASS
	 F_INT(uint8_t, class_version, "its version")
	 F_INT(uint8_t, rmpp_version, "the RMPP version, or 0 for none")
	 F_HEX(uint64_t, method_mask_low, "a bit for each of methods 0 to 63 that it serves")
	 F_HEX(uint64_t, method_mask_high, "the same for methods 64 to 127")
	 F_OPT_HEX(oui, "a vendor class's OUI")),
	(F_UMAD_AGENT), ())

RDMA_CALL(rdma_core_umad, unregister_agent,
	"An agent was unregistered.", (F_UMAD_PID F_UMAD_FD F_UMAD_AGENT), (), ())

#define MAD_FIELDS F_UMAD_PID F_UMAD_FD F_UMAD_AGENT F_UMAD_CLASS \
	F_ENUM(mad_method, method, "the method") \
	F_ENUM(mad_attribute, attribute, "the attribute; all but the common ones have the class in bits 16 and up") \
	F_OPT_HEX(tid, "the transaction; the kernel replaces a request's upper half") \
	F_INT(uint16_t, lid, "the peer's LID; 65535 on a directed route") \
	F_ENUM(mad_status, status, "the MAD's status; a class's own has the class in bits 16 and up") \
	F_OPT_HEX(attr_id, "the attribute's number on the wire") \
	F_OPT_HEX(attr_mod, "its modifier") \
	F_INT(uint32_t, qpn, "the peer's QP") \
	F_INT(int32_t, length, "the MAD's size")

#define MAD_SEND_FIELDS \
	F_INT(int32_t, timeout_ms, "how long the kernel waits for a response") \
	F_INT(int32_t, retries, "how often it tries again") \
	F_DURATION

/* One record serves them all: each event takes the fields up to its last. */
RDMA_EVENT(rdma_core_umad, send_failed, WARNING,
	"`send` failed.", MAD_FIELDS MAD_SEND_FIELDS F_ERRNO)

RDMA_EVENT_LIKE(rdma_core_umad, send, send_failed, DEBUG,
	"A MAD was sent.", MAD_FIELDS MAD_SEND_FIELDS)

RDMA_EVENT_LIKE(rdma_core_umad, recv, send_failed, DEBUG,
	"A MAD was received.", MAD_FIELDS)

RDMA_EVENT_LIKE(rdma_core_umad, unanswered, send_failed, WARNING,
	"`umad_recv` gave back a request, because no response came in time.", MAD_FIELDS)

RDMA_EVENT(rdma_core_umad, recv_enter, DEBUG,
	"`umad_recv` was called with no time limit.", F_UMAD_PID F_UMAD_FD)

RDMA_EVENT(rdma_core_umad, recv_failed, WARNING,
	"`recv` failed, other than by finding nothing or needing a larger buffer.",
	F_UMAD_PID F_UMAD_FD F_ERRNO)

RDMA_EVENT(rdma_core_umad, subscription, INFO,
	"Follows the `send` or `recv` of an InformInfo request or its response.",
	F_UMAD_PID F_UMAD_FD
	F_ENUM(mad_method, method, "`UMAD_METHOD_SET` for the request")
	F_HEX(uint64_t, tid, "the transaction")
	F_ENUM(mad_status, status, "the response's status")
	F_INT(uint8_t, subscribe, "1 to subscribe, 0 to cancel")
	F_OPT(int32_t, subscriber_lid, "the subscriber's port; absent where that is the open port itself")
	F_STR(subscriber_gid, "its GID, if the MAD had a GRH")
	F_INT(uint32_t, subscriber_qpn, "the QP that reports go to")
	F_INT(uint16_t, trap_num, "the trap, or a vendor's device id; 65535 for all")
	F_HEX(uint16_t, trap_type, "the kind of trap; all ones for all")
	F_INT(uint8_t, is_generic, "1 for standard traps, 0 for a vendor's")
	F_STR(gid, "the port to watch")
	F_INT(uint16_t, lid_range_begin, "or the first LID to watch; 65535 for all")
	F_INT(uint16_t, lid_range_end, "and the last"))
