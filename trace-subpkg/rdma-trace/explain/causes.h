/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Every cause: its constant, its public name, and its entry in the man page. It has no guard. */
/* clang-format off */
CAUSE(NO_DEVICE, "no-device",
	"The program found no device, or could not open one. It names the missing link: a module, the device node, its permissions or the provider.")
CAUSE(CREDENTIALS_CHANGED, "credentials-changed",
	"The kernel refused a device or a CM channel that was opened before a fork, or before a change of user, groups or capabilities.")
CAUSE(NOT_SUPPORTED, "not-supported",
	"The device or its driver lacks something that a call asked for, and the program did not go on without it.")
CAUSE(PEER_QP_MISSING, "peer-qp-missing", "The destination QP is wrong, gone or not ready; or the peer closed a connection on which a message is awaited.")
CAUSE(GID_UNREACHABLE, "gid-unreachable", "The chosen GID, LID, address or partition cannot reach the peer.")
CAUSE(PORT_DOWN, "port-down", "A port that the connection uses is not active.")
CAUSE(PACKET_LOSS, "packet-loss", "Both ends are alive and agree, but the packets between them do not arrive. It names the port, direction, device, host or pair of hosts that such connections share.")
CAUSE(MISSING_GRH, "missing-grh", "A path on RoCE has no GRH.")
CAUSE(BAD_QP_TRANSITION, "bad-qp-transition",
	"ibv_modify_qp lacks an attribute or has one too many, or the QP is in the wrong state.")
CAUSE(MTU_MISMATCH, "mtu-mismatch", "The two ends, or an end and its port, disagree on the MTU.")
CAUSE(PSN_MISMATCH, "psn-mismatch", "The two ends disagree on the first packet number.")
CAUSE(RECEIVER_NOT_READY, "receiver-not-ready", "No receive was posted for a message.")
CAUSE(RECEIVE_TOO_SMALL, "receive-too-small", "The receive was too short for its message.")
CAUSE(LOCAL_RANGE, "local-range", "A scatter entry reaches outside its memory region.")
CAUSE(REMOTE_RANGE, "remote-range",
	"A request reaches outside the peer's region or window, or an atomic's address is not aligned.")
CAUSE(STALE_KEY, "stale-key", "No live region or window has the key.")
CAUSE(ACCESS_FLAGS, "access-flags",
	"The region, the window or the peer's QP does not allow the operation.")
CAUSE(WRONG_PD, "wrong-pd",
	"The region or the address handle is in another protection domain than the QP.")
CAUSE(BAD_MEMORY, "bad-memory",
	"The memory cannot be registered as asked. It says what is mapped there.")
CAUSE(MEMLOCK_LIMIT, "memlock-limit", "A registration or a queue exceeded RLIMIT_MEMLOCK.")
CAUSE(LIMIT_EXCEEDED, "limit-exceeded",
	"A request or an object is larger than the queue, the device or the protocol allows, or the process has used up its files, mappings or address space. It gives both figures.")
CAUSE(RESOURCE_LEAK, "resource-leak",
	"A limit was reached, because objects that are no longer used were never freed.")
CAUSE(SEND_QUEUE_FULL, "send-queue-full", "A send queue was too small or never drained.")
CAUSE(CQ_OVERRUN, "cq-overrun", "A CQ was too small or never drained.")
CAUSE(CQ_NOT_DRAINED, "cq-not-drained", "The program sleeps on a CQ that already holds completions.")
CAUSE(UNACKED_EVENTS, "unacked-events", "A destroy hangs on events that were never acknowledged.")
CAUSE(UNREAD_EVENTS, "unread-events",
	"A program that relies on asynchronous events waits, while some lie unread.")
CAUSE(DESTROYED_WORK, "destroyed-work",
	"A QP was destroyed or reset with signalled sends outstanding, and the program then waited on its CQ.")
CAUSE(RESOURCE_BUSY, "resource-busy",
	"A destroy was refused, because other objects still use the object.")
CAUSE(CM_REJECTED, "cm-rejected", "A connection was refused.")
CAUSE(CM_UNANSWERED, "cm-unanswered",
	"A listener's full backlog dropped connection requests; or a program did not answer a disconnect, and its peer waited. It needs both ends' traces.")
CAUSE(ADDRESS_IN_USE, "address-in-use", "Another CM id holds the port that a program wants.")
CAUSE(PROCESS_DIED, "process-died",
	"A process ended while its peers still needed it. A recording says when, and by which signal.")
CAUSE(NOT_POLLING, "not-polling",
	"A process lives, but has stopped serving its queues while others wait for it; or several wait for each other in a circle. In a dump it must be stopped, or in such a circle.")
CAUSE(DEADLOCK, "deadlock",
	"In a dump: every rank waits, in calls that do not match or in a circle, and nothing is under way. It names the rank, or the smallest group, that differs.")
CAUSE(BUFFER_REUSED, "buffer-reused",
	"With record --check: a send's or write's source changed while the device still needed it, or one receive or read overwrote another before it was polled.")
CAUSE(STALE_MAPPING, "stale-mapping",
	"With record --check: a request used a region, at either end, whose pages had been unmapped, mapped anew or discarded since its registration.")
CAUSE(UNEXPLAINED, "unexplained",
	"Any other failure, with what was ruled out and what to record next.")
CAUSE(REGISTRATION_CHURN, "registration-churn",
	"Advice: memory is registered and freed again and again, for a fifth or more of the time in which the process sends.")
CAUSE(SMALL_REQUESTS, "small-requests",
	"Advice: ranges of 32 KiB or more are read or written in adjacent pieces of 2 KiB or less, for a fifth or more of the time in which the process sends.")
CAUSE(STRAGGLER, "straggler",
	"Advice: one rank holds up the rest. Messages lie unpolled there for half of the time or more, and four times as long as at the others. Or, over NCCL, a rank waits that long for its messages, while it hardly waits itself. In a dump: others wait for a process that runs, does I/O, sleeps or is blocked on a lock.")
CAUSE(SETTINGS_DIFFER, "settings-differ",
	"Advice: a rank or a host has another rdma-core, firmware, link rate, MTU, GID type or memlock limit than the rest of its job, or other NCCL_*, UCX_* or FI_* variables. Variables that name a device, an address or a file, or that choose what is logged, are not compared.")
CAUSE(RETRIES, "retries",
	"Advice: sends succeed, but wait for retries for a tenth or more of that time. It is given once for each place that loses packets, and needs the port counters that rdma-trace record and dump store.")
