/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One QP or CQ, decoded from memory that another process controls. */
#ifndef RDMA_TRACE_TOP_QUEUE_H
#define RDMA_TRACE_TOP_QUEUE_H

#include <stdbool.h>

#include <arpa/inet.h>
#include <glib.h>

#include "snapshot.h"
#include "system/identity.h"
#include "system/process.h"

#define UNKNOWN (-1)

struct process {
	struct process_status status;
	struct identity identity;
	/* The user was told that --job cannot tell whether it belongs. */
	bool reported;
};

struct totals {
	uint64_t requests, bytes;
};

struct queue {
	enum slot_kind kind;
	pid_t pid;
	/* Valid until the next sample is taken. */
	const struct process *process;
	int64_t id;
	uint32_t number;
	/* Untrusted bytes, with a terminating 0. */
	char dev[64];
	int64_t taken_us;
	/* If false, its totals, errors, rates and latencies are not known. */
	bool is_counted;
	struct counted_errors errors;
	uint64_t error_count;

	/* A QP's. */
	uint32_t qp_type, state;
	int32_t peer_qp_num, peer_lid;
	char peer_gid[INET6_ADDRSTRLEN];
	struct totals by_opcode[COUNTERS_OPCODES], sent, received;
	uint64_t posted_receives, completed_sends;
	/* Each may be UNKNOWN. Only a signalled send is awaited. */
	int64_t outstanding_sends, awaited_sends, outstanding_receives;
	bool outstanding_is_exact;
	/* The counters gave awaited_sends; the provider's queues gave send_mark. */
	bool awaited_is_counted, has_send_mark;
	uint64_t send_mark;
	uint64_t latency[COUNTERS_BUCKETS], latency_samples, latency_sum;

	/* It works without verbs, so `sent` is an estimate from samples of its ring. */
	bool is_sampled;

	/* A CQ's. unpolled may be UNKNOWN. */
	int64_t unpolled;
	uint32_t size;
	uint64_t completions, empty_polls;

	/* From comparing it with the last sample. A rate is UNKNOWN without one. */
	double send_rate, send_byte_rate, receive_rate, receive_byte_rate;
	/* 0 if it is not stalled, and UNKNOWN if that cannot be told. */
	double stalled_seconds;
};

/* slot is a private copy. Returns false if it holds no queue. */
bool queue_decode(struct queue *queue, const struct counters_slot *slot);
/* For a queue that has no counters. */
void queue_from_seen(struct queue *queue, const struct seen_queue *seen);
/* Keeps only the totals, as the base for a rate once counting goes on. */
void queue_distrust_counters(struct queue *queue);
/* Fills in what the counters do not know. */
void queue_add_depths(struct queue *queue, const struct qp_depths *depths);
void queue_compare(struct queue *queue, const struct queue *before);
/* The upper end of the bucket, in ns, or UNKNOWN. */
int64_t queue_latency(const struct queue *queue, unsigned int percent);

/* A constant's name, or else the number. These strings are never freed. */
const char *opcode_name(unsigned int index);
const char *status_name(uint32_t status);
const char *qp_type_name(uint32_t type);
const char *qp_state_name(uint32_t state);

/* For the last index of by_status, which is every status after the known ones. */
static inline const char *counted_status_name(unsigned int index)
{
	return index == COUNTERS_STATUSES - 1 ? "other" : status_name(index);
}

#endif
