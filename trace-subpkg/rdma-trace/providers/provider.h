/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How providers differ: one row for each. A member that is 0 means the usual, or unknown. */
#ifndef RDMA_TRACE_PROVIDERS_PROVIDER_H
#define RDMA_TRACE_PROVIDERS_PROVIDER_H

#include <infiniband/verbs.h>
#include <stdbool.h>

/* A send's status by which the device says that the peer did not take the request. */
struct peer_status {
	enum ibv_wc_status status;
	uint32_t vendor_err;
	enum {
		PEER_CAUSE_UNKNOWN,
		PEER_HAS_NO_QP,
		PEER_NEVER_ANSWERED
	} proves;
	/* A clause, and a sentence. */
	const char *meaning, *fix;
};

/* Like ones stand together, as `report` adds up ranges of them. */
enum counter_kind {
	COUNTER_PACKETS_IN,
	/* Retries after an RNR NAK, and after a time-out. */
	COUNTER_RNR,
	COUNTER_TIME_OUTS,
	/* Signs of a lost packet: at its sender, which sends again, and at its receiver. */
	COUNTER_RESENT,
	COUNTER_OUT_OF_ORDER,
	COUNTER_LINK_DOWN,
	/* Damaged packets; whole ones that the port dropped; flow control; congestion notices. */
	COUNTER_ERRORS,
	COUNTER_DISCARDS,
	COUNTER_PAUSES,
	COUNTER_CONGESTION,
	COUNTER_KINDS
};

/* A file in a port's counters/ or hw_counters/. */
struct port_counter {
	const char *name;
	enum counter_kind kind;
};

struct provider {
	/* As in the provider field of open_device. */
	const char *name;

	/* The most inline data: a number of bytes, or the size of the longest scatter list. */
	int max_inline;
	bool inline_replaces_sges;
	/* max_qp_wr counts blocks of the send queue, and a common request takes up to this many. */
	int blocks_per_send;
	/* max_qp_wr and max_sge do not limit a receive queue. */
	bool has_own_receive_limits;
	/* max_msg_sz replaces active_mtu as a datagram's limit, and does not limit reads or writes. */
	bool max_msg_sz_is_mtu;

	/* Besides IBV_WC_RETRY_EXC_ERR. The list ends with {}. */
	const struct peer_status *peer_statuses;
	/* Its own counters of a port. The list ends with {}. */
	const struct port_counter *counters;
	/* A retry_cnt of 7 has it try for ever, so no error tells that a send did not arrive. */
	bool retries_for_ever;

	/* All its devices are iWARP. */
	bool is_iwarp;
	/* IBV_QPT_DRIVER is SRD: sends complete in any order, and the QP goes on after an error. */
	bool has_srd;
	/* Its queues are in the program's memory, so they count against RLIMIT_MEMLOCK. */
	bool pins_queues;
	/* EINVAL does not prove that it lacks on-demand paging. */
	bool may_page_on_demand;
	/* Programs can make memory keys with calls that only a hooked provider library shows. */
	bool has_untraced_keys;
	/* QP numbers are given out in sequence. */
	bool numbers_qps_in_order;
	/* An atomic of 8 bytes is refused at the post only if its address is misaligned. */
	bool refuses_misaligned_atomics;

	/* Where programs can post only to the device's memory: how to see that work after all. */
	const char *direct_path_hint;
	const struct queue_reader *queues;
};

extern const struct provider efa_provider, mlx5_provider, rxe_provider;
/* Ends with NULL. */
extern const struct provider *const providers[];
/* Those that InfiniBand defines for any port. */
extern const struct port_counter standard_counters[];

/* Never NULL: an unknown provider gets a row of zeros. */
const struct provider *provider_named(const char *name);
/* NULL if the status is not in the provider's list. */
const struct peer_status *provider_peer_status(const struct provider *provider, int64_t status,
					       int64_t vendor_err);

static inline bool takes_a_receive(int32_t opcode)
{
	return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM ||
	       opcode == IBV_WR_SEND_WITH_INV || opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

#endif
