// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The rare parts of counting. */
#include <libibverbs/trace_shim.h>

#include "count.h"

#define store(place, value) __atomic_store_n(place, value, __ATOMIC_RELAXED)

__thread char count_thread __attribute__((tls_model("initial-exec")));

int count_claim_lane(uint64_t *owner, uint64_t self)
{
	uint64_t nobody = 0;

	if (!counter_read(owner) && __atomic_compare_exchange_n(owner, &nobody, self, false,
								__ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return LANE_OWNED;
	return LANE_SHARED;
}

void count_time_send(struct qp_counters *qp, uint64_t place)
{
	if (counter_read(&qp->timed_send))
		return;
	store(&qp->timed_since, rdma_trace_now());
	/* Release: a thread that sees timed_send must also see timed_since. */
	__atomic_store_n(&qp->timed_send, place, __ATOMIC_RELEASE);
}

void count_timed_completion(struct qp_counters *qp)
{
	uint64_t place = __atomic_load_n(&qp->timed_send, __ATOMIC_ACQUIRE);
	int64_t since = __atomic_load_n(&qp->timed_since, __ATOMIC_RELAXED);
	uint64_t latency = rdma_trace_now() - since;
	int bucket = 63 - __builtin_clzll(latency | 1);

	if (!place || !__atomic_compare_exchange_n(&qp->timed_send, &place, 0, false,
						   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return;
	if (bucket >= COUNTERS_BUCKETS)
		bucket = COUNTERS_BUCKETS - 1;
	counter_add(LANE_SHARED, &qp->latency[bucket], 1);
	counter_add(LANE_SHARED, &qp->latency_sum, latency);
}

void count_error(struct counters_slot *slot, uint64_t wr_id, uint32_t status, uint32_t vendor_err)
{
	struct counted_errors *errors = &slot->errors;

	counter_add(LANE_SHARED,
		    &errors->by_status[status < COUNTERS_STATUSES ? status : COUNTERS_STATUSES - 1],
		    1);
	if (status == IBV_WC_WR_FLUSH_ERR && __atomic_load_n(&errors->status, __ATOMIC_RELAXED))
		return;
	store(&errors->wr_id, wr_id);
	store(&errors->vendor_err, vendor_err);
	store(&errors->status, status);
}

/*
 * On EFA's SRD a send that finds no receive is routine, and the QP goes on. Another driver's
 * QP flushes the rest, which comes here too.
 */
void count_failure(struct qp_counters *qp, enum ibv_wc_status status)
{
	if (qp->qp_type != IBV_QPT_DRIVER || status != IBV_WC_RNR_RETRY_EXC_ERR) {
		store(&qp->failed, 1);
		return;
	}
	counter_add(LANE_SHARED, &qp->abandoned_sends, 1);
	store(&qp->timed_send, 0);
}

void count_abandoned(struct qp_counters *qp)
{
	uint64_t receives = counter_read(&qp->posted_receives[LANE_OWNED]) +
			    counter_read(&qp->posted_receives[LANE_SHARED]);
	uint64_t signalled = counter_sum(qp->send, signalled);

	store(&qp->abandoned_sends, signalled - counter_sum(qp->completed, sends));
	store(&qp->abandoned_receives, receives - counter_sum(qp->completed, receives));
	store(&qp->requests_at_reset, counter_sum(qp->send, requests));
	store(&qp->signalled_at_reset, signalled);
	store(&qp->timed_send, 0);
}

void count_reset(struct qp_counters *qp)
{
	count_abandoned(qp);
	store(&qp->failed, 0);
}
