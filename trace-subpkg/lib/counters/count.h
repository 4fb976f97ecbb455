/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Counting, on the data path. */
#ifndef RDMA_TRACE_COUNT_H
#define RDMA_TRACE_COUNT_H

#include <pthread.h>
#include <stdbool.h>

#include <infiniband/verbs.h>

#include "layout.h"

/* After the first few sends, one in this many is timed. */
#define TIMED_ONE_IN 64

static inline uint64_t counter_read(const uint64_t *counter)
{
	return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

#define counter_sum(lanes, member) \
	(counter_read(&(lanes)[LANE_OWNED].member) + counter_read(&(lanes)[LANE_SHARED].member))

static inline void counter_add(int lane, uint64_t *counter, uint64_t amount)
{
	if (__builtin_expect(lane == LANE_OWNED, 1))
		__atomic_store_n(counter, counter_read(counter) + amount, __ATOMIC_RELAXED);
	else
		__atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

int count_claim_lane(uint64_t *owner, uint64_t self);

static inline int count_lane(uint64_t *owner)
{
	uint64_t self = (uintptr_t)pthread_self();

	if (__builtin_expect(counter_read(owner) == self, 1))
		return LANE_OWNED;
	return count_claim_lane(owner, self);
}

void count_time_send(struct qp_counters *qp, uint64_t place);
void count_timed_completion(struct qp_counters *qp);
void count_error(struct counters_slot *slot, uint64_t wr_id, uint32_t status, uint32_t vendor_err);
void count_reset(struct qp_counters *qp);

/*
 * A request is counted before it is posted, so that its completion never comes
 * first. If it is then refused, it is counted again with a sign of -1.
 */
static inline void count_send(struct qp_counters *qp, int lane, unsigned int opcode,
			      unsigned int flags, uint64_t bytes, int sign)
{
	struct send_lane *send = &qp->send[lane];
	uint64_t place;

	if (opcode >= COUNTERS_OPCODES)
		opcode = COUNTERS_OPCODES - 1;
	counter_add(lane, &send->by_opcode[opcode].requests, sign);
	counter_add(lane, &send->by_opcode[opcode].bytes, sign * bytes);
	counter_add(lane, &send->requests, sign);
	if (!(flags & IBV_SEND_SIGNALED) && !qp->sq_sig_all)
		return;

	counter_add(lane, &send->signalled, sign);
	place = counter_sum(qp->send, signalled);
	if (sign < 0) {
		if (counter_read(&qp->timed_send) > place)
			__atomic_store_n(&qp->timed_send, 0, __ATOMIC_RELAXED);
		return;
	}
	__atomic_store_n(&qp->marks[place % COUNTERS_MARKS], counter_sum(qp->send, requests),
			 __ATOMIC_RELAXED);
	if (__builtin_expect(place < TIMED_ONE_IN || !(place % TIMED_ONE_IN), 0))
		count_time_send(qp, place);
}

static inline void count_receives(struct qp_counters *qp, int64_t requests)
{
	int lane = count_lane(&qp->receive_owner);

	counter_add(lane, &qp->posted_receives[lane], requests);
}

static inline void count_completion(struct qp_counters *qp, enum ibv_wc_opcode opcode,
				    uint32_t byte_len)
{
	int lane = count_lane(&qp->completion_owner);
	struct completion_lane *completed = &qp->completed[lane];
	uint64_t timed;

	if (opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM ||
	    opcode == IBV_WC_TM_RECV || opcode == IBV_WC_TM_NO_TAG) {
		counter_add(lane, &completed->receives, 1);
		counter_add(lane, &completed->received_bytes, byte_len);
		return;
	}
	counter_add(lane, &completed->sends, 1);
	timed = counter_read(&qp->timed_send);
	if (__builtin_expect(timed != 0, 0) &&
	    counter_sum(qp->completed, sends) + counter_read(&qp->abandoned_sends) >= timed)
		count_timed_completion(qp);
}

static inline void count_poll(struct cq_counters *cq, unsigned int completions)
{
	int lane = count_lane(&cq->owner);

	if (completions)
		counter_add(lane, &cq->polled[lane].completions, completions);
	else
		counter_add(lane, &cq->polled[lane].empty_polls, 1);
}

#endif
