/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* rdma_core_verbs: devices, their ports, and what every object's events share. */
/* clang-format off */
#define F_DEV F_STR(dev, "the device")
#define F_CONTEXT F_DEV F_ID(context, "the open device")
#define F_VERB F_STR(verb, "the function that was called")

RDMA_CREATE(rdma_core_verbs, open_device, live_device,
	"A device was opened. `port` and `gid` events follow.",
	(F_DEV F_VERB
	 F_INT(int32_t, pid, "the process")
	 F_STR(procname, "its name")
	 F_INT(uint32_t, format_version, "the version of this trace's format")
	 F_STR(rdma_core_version, "the upstream release")),
	(F_ID(context, "the open device")
	 F_STR(provider, "the provider library")
	 F_OPT_HEX(node_guid, "the device's GUID")
	 F_OPT(int32_t, max_qp_wr, "the device's limit")
	 F_OPT(int32_t, max_sge, "the device's limit")
	 F_OPT(int32_t, max_cqe, "the device's limit")
	 F_OPT(int32_t, max_qp_rd_atom, "the device's limit")
	 F_OPT(int32_t, max_qp_init_rd_atom, "the device's limit")
	 F_OPT(int32_t, max_srq_wr, "the device's limit")
	 F_OPT(int32_t, max_srq_sge, "the device's limit")
	 F_OPT(int32_t, max_pd, "the device's limit")
	 F_OPT(int32_t, max_mr, "the device's limit")
	 F_OPT(int32_t, max_mw, "the device's limit")
	 F_OPT(int32_t, max_cq, "the device's limit")
	 F_OPT(int32_t, max_srq, "the device's limit")
	 F_OPT(int32_t, max_qp, "the device's limit")
	 F_OPT(int32_t, max_ah, "the device's limit")
	 F_OPT(int64_t, max_mr_size, "the device's limit; absent if it has none")
	 F_OPT(int32_t, num_comp_vectors, "how many interrupt vectors it has")
	 F_OPT(int32_t, iwarp, "1 if its transport is iWARP")
	 F_OPT(int64_t, max_files, "the process's RLIMIT_NOFILE")
	 F_OPT(int32_t, async_fd, "the descriptor of its asynchronous events")),
	())

RDMA_CALL(rdma_core_verbs, close_device,
	"A device was closed, and with it every object that was left.",
	(F_CONTEXT), (), ())

#define PORT_FIELDS F_CONTEXT \
	F_INT(uint8_t, port_num, "the port") \
	F_ENUM(link_layer, link_layer, "InfiniBand or Ethernet") \
	F_ENUM(port_state, state, "its state") \
	F_ENUM(mtu, active_mtu, "the MTU in use") \
	F_ENUM(mtu, max_mtu, "the largest MTU") \
	F_OPT(int32_t, speed_mbps, "all lanes together, in Mbit/s") \
	F_INT(uint32_t, active_speed, "the code for one lane's speed") \
	F_INT(uint8_t, active_width, "the code for the number of lanes") \
	F_OPT(int32_t, lid, "its LID; absent on Ethernet") \
	F_OPT(int32_t, lmc, "its LID mask count; absent on Ethernet") \
	F_OPT(int64_t, max_msg_sz, "the largest message")

RDMA_EVENT(rdma_core_verbs, port, INFO,
	"A port of a device that has just been opened.", PORT_FIELDS)
RDMA_EVENT_LIKE(rdma_core_verbs, live_port, port, INFO,
	"In a state dump: a port, as it was when the device was opened.", PORT_FIELDS)

#define GID_FIELDS F_CONTEXT \
	F_INT(uint8_t, port_num, "the port") \
	F_INT(uint32_t, gid_index, "the place in its table") \
	F_STR(gid, "the GID, written as an IPv6 address") \
	F_ENUM(gid_type, gid_type, "its type") \
	F_OPT(int32_t, ifindex, "its network interface")

RDMA_EVENT(rdma_core_verbs, gid, INFO,
	"One of a port's first 32 GIDs, when its device has just been opened.", GID_FIELDS)
RDMA_EVENT_LIKE(rdma_core_verbs, live_gid, gid, INFO,
	"In a state dump: a GID, as it was when the device was opened.", GID_FIELDS)

RDMA_EVENT(rdma_core_verbs, untraced, WARNING,
	"Tracing ran out of memory, so the trace lacks something. The call itself went ahead.",
	F_STR(what, "`object` or `request`"))
