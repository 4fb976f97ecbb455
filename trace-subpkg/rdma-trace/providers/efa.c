// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "provider.h"
#include "queue_reader.h"

#define PEER_FIX "Find out whether the peer's process or its instance has ended, and why."

/* vendor_err is an enum efa_io_comp_status. */
static const struct peer_status peer_statuses[] = {
	{ IBV_WC_REM_ABORT_ERR, 8, PEER_CAUSE_UNKNOWN, "the peer reset the connection", PEER_FIX },
	{ IBV_WC_REM_INV_RD_REQ_ERR, 9, PEER_HAS_NO_QP,
	  "the peer's device has no working QP of that number",
	  "Find out whether the peer's process has ended. If it has not, check remote_qpn." },
	{ IBV_WC_RESP_TIMEOUT_ERR, 13, PEER_CAUSE_UNKNOWN,
	  "the peer answered earlier, but no longer does", PEER_FIX },
	{ IBV_WC_RESP_TIMEOUT_ERR, 15, PEER_NEVER_ANSWERED, "that address has never answered",
	  "Check the peer's GID, that the instances' subnets reach each other, and that their "
	  "security group allows all traffic to and from itself." },
	{},
};

static const struct port_counter counters[] = {
	{ "rx_pkts", COUNTER_PACKETS_IN },
	{ "retrans_timeout_events", COUNTER_TIME_OUTS },
	{ "retrans_pkts", COUNTER_RESENT },
	{ "rx_drops", COUNTER_DISCARDS },
	{},
};

const struct provider efa_provider = {
	.name = "efa",
	.has_own_receive_limits = true,
	.max_msg_sz_is_mtu = true,
	.peer_statuses = peer_statuses,
	.counters = counters,
	.has_srd = true,
	.direct_path_hint = "with FI_EFA_USE_DATA_PATH_DIRECT=0, libfabric uses them",
	.queues = &efa_queues,
};
