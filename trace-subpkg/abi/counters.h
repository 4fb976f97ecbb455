/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The counters in shared memory, as `rdma-trace top` reads them.
 *
 * A process has one or more System V segments, each marked for removal as soon
 * as it is made: the kernel frees it however the process ends, and it needs no
 * descriptor that the host could close. A segment is an array of slots, of
 * which the first is the header. Every member has the same size on every ABI.
 */
#ifndef RDMA_TRACE_ABI_COUNTERS_H
#define RDMA_TRACE_ABI_COUNTERS_H

#include <assert.h>
#include <stdint.h>

#define COUNTERS_MAGIC "rdma-counters-2"
/* An odd number of cache lines, so that the slots' busy lines spread over all of a cache's sets. */
#define COUNTERS_SLOT_SIZE (31 * 64)
#define COUNTERS_MIN_SLOTS 32
#define COUNTERS_MAX_SLOTS 16384
/* Room for 400,000 queues. */
#define COUNTERS_MAX_SEGMENTS 33

/* Indexed by enum ibv_wr_opcode and enum ibv_wc_status. The last is "other". */
#define COUNTERS_OPCODES 17
#define COUNTERS_STATUSES 25
/* Bucket N counts latencies from 2^N up to 2^(N+1) ns. */
#define COUNTERS_BUCKETS 32
#define COUNTERS_MARKS 32

#define COUNTERS_LINE __attribute__((aligned(64)))

/*
 * A locked add costs most of the budget for a work request. So the first thread
 * to use a set of counters owns one lane and adds plainly, and all others share
 * the second. The value is the sum of the two.
 */
enum {
	LANE_OWNED,
	LANE_SHARED,
	LANES
};

struct send_lane {
	uint64_t requests, signalled;
};

struct opcode_lane {
	struct {
		uint64_t requests, bytes;
	} by_opcode[COUNTERS_OPCODES];
};

struct completion_lane {
	/* Those that succeeded. */
	uint64_t sends, receives, received_bytes;
};

struct poll_lane {
	uint64_t completions, empty_polls;
};

struct counted_errors {
	uint64_t by_status[COUNTERS_STATUSES];
	/* The last error. A flush does not replace its cause. */
	uint64_t wr_id;
	uint32_t status, vendor_err;
};

/* Each owner has cache lines of its own. NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct qp_counters {
	uint64_t send_owner COUNTERS_LINE;
	struct send_lane send[LANES];
	uint64_t sq_sig_all;
	struct opcode_lane sent[LANES];
	/* For the last signalled sends: how many requests their completion retires. */
	uint32_t marks[COUNTERS_MARKS];

	uint64_t receive_owner COUNTERS_LINE;
	uint64_t posted_receives[LANES];

	uint64_t completion_owner COUNTERS_LINE;
	struct completion_lane completed[LANES];

	/* The one send being timed: its place among the signalled, or 0. */
	uint64_t timed_send;
	int64_t timed_since;
	uint64_t latency[COUNTERS_BUCKETS];
	uint64_t latency_sum;

	/* What will never succeed, because the QP was reset or the send was refused. */
	uint64_t abandoned_sends, abandoned_receives;
	uint64_t requests_at_reset, signalled_at_reset;
	/* From an error until a reset, nothing tells sends from receives. */
	uint32_t failed;
	uint32_t qp_type, state, has_srq;
	/* Nonzero if a CQ's completions do not say which QP they are for. */
	uint32_t unattributed;
	/* -1 if there is none. */
	int32_t peer_qp_num, peer_lid;
	uint8_t peer_gid[16];
	/* Nonzero if requests may have been outstanding when counting began. */
	uint32_t is_late;
};

struct cq_counters {
	uint64_t owner COUNTERS_LINE;
	struct poll_lane polled[LANES];
	uint32_t size;
};

enum slot_kind {
	SLOT_FREE,
	SLOT_QP,
	SLOT_CQ
};

struct counters_slot {
	/* Written last when the slot is taken. */
	uint32_t kind;
	/* The QP's number, or the CQ's handle. */
	uint32_t number;
	int64_t id;
	char dev[64];
	struct counted_errors errors;
	union {
		struct qp_counters qp;
		struct cq_counters cq;
		char room[COUNTERS_SLOT_SIZE - 5 * 64];
	};
};

struct counters_header {
	char magic[sizeof(COUNTERS_MAGIC)];
	/* Slots from this one on were never touched, and hold no memory. */
	uint32_t used;
};

static_assert(sizeof(struct counters_slot) == COUNTERS_SLOT_SIZE, "a slot has outgrown its size");

#endif
