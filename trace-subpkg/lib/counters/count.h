/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Counting, on the data path. */
#ifndef RDMA_TRACE_COUNT_H
#define RDMA_TRACE_COUNT_H

#include <pthread.h>
#include <stdbool.h>

#include <infiniband/verbs.h>

#include <trace-subpkg/abi/counters.h>

/* After the first few sends, one in this many is timed. */
#define TIMED_ONE_IN 64

static inline uint64_t counter_read(const uint64_t *counter)
{
	return __atomic_load_n(counter, __ATOMIC_RELAXED);
}

#define counter_sum(lanes, member) \
	(counter_read(&(lanes)[LANE_OWNED].member) + counter_read(&(lanes)[LANE_SHARED].member))

#define COUNT_INLINE static inline __attribute__((always_inline))

/* Where a 64-bit store is one instruction, no reader sees half of a plain add. */
COUNT_INLINE void counter_add(int lane, uint64_t *counter, uint64_t amount)
{
	if (lane == LANE_OWNED && sizeof(long) == sizeof(*counter)) {
		*counter += amount;
		/* Without this, gcc merges neighbours into a vector add, which is not atomic. */
		asm("" : "+m"(*counter));
	} else {
		__atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
	}
}

/* Its address names the thread, for less than pthread_self() costs. */
extern __thread char count_thread __attribute__((tls_model("initial-exec"), visibility("hidden")));

COUNT_INLINE bool count_is_owner(const uint64_t *owner)
{
	return __builtin_expect(counter_read(owner) == (uintptr_t)&count_thread, 1);
}

int count_claim_lane(uint64_t *owner, uint64_t self);

static inline int count_lane(uint64_t *owner)
{
	return count_is_owner(owner) ? LANE_OWNED :
				       count_claim_lane(owner, (uintptr_t)&count_thread);
}

void count_time_send(struct qp_counters *qp, uint64_t place);
void count_timed_completion(struct qp_counters *qp);
void count_error(struct counters_slot *slot, uint64_t wr_id, uint32_t status, uint32_t vendor_err);
void count_failure(struct qp_counters *qp, enum ibv_wc_status status);
void count_reset(struct qp_counters *qp);
/* Stops waiting for what is outstanding. */
void count_abandoned(struct qp_counters *qp);

/*
 * A request is counted before it is posted, so that its completion never comes
 * first. If it is then refused, it is counted again with a sign of -1.
 */
COUNT_INLINE void count_send(struct qp_counters *qp, int lane, unsigned int opcode,
			     unsigned int flags, uint64_t bytes, int sign)
{
	struct send_lane *send = &qp->send[lane];
	uint64_t place;

	if (opcode >= COUNTERS_OPCODES)
		opcode = COUNTERS_OPCODES - 1;
	counter_add(lane, &qp->sent[lane].by_opcode[opcode].requests, sign);
	counter_add(lane, &qp->sent[lane].by_opcode[opcode].bytes, sign * bytes);
	counter_add(lane, &send->requests, sign);
	if (!__builtin_expect(flags & IBV_SEND_SIGNALED, 1) && !qp->sq_sig_all)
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

COUNT_INLINE void count_completion_in(struct qp_counters *qp, int lane, enum ibv_wc_opcode opcode,
				      uint32_t byte_len)
{
	struct completion_lane *completed = &qp->completed[lane];
	uint64_t timed;

	if (opcode >= IBV_WC_RECV && (opcode <= IBV_WC_RECV_RDMA_WITH_IMM ||
				      opcode == IBV_WC_TM_RECV || opcode == IBV_WC_TM_NO_TAG)) {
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

static inline void count_completion(struct qp_counters *qp, enum ibv_wc_opcode opcode,
				    uint32_t byte_len)
{
	count_completion_in(qp, count_lane(&qp->completion_owner), opcode, byte_len);
}

COUNT_INLINE void count_poll(struct cq_counters *cq, int lane, unsigned int completions)
{
	if (completions)
		counter_add(lane, &cq->polled[lane].completions, completions);
	else
		counter_add(lane, &cq->polled[lane].empty_polls, 1);
}

#endif
