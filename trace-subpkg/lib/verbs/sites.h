/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The events of rdma_core_verbs. */
#ifndef RDMA_TRACE_VERBS_SITES_H
#define RDMA_TRACE_VERBS_SITES_H

#include <trace-subpkg/abi/records.h>

#define WANTED(event) rdma_trace_wanted(rdma_core_verbs, event)
#define FIRE(event, ...) rdma_trace_fire(rdma_core_verbs, event, __VA_ARGS__)

/*
 * A data path wrapper does nothing while all the words that it watches are 0.
 * They are the back end's switches for every event that the wrapper can fire
 * or, in the modes usdt and counters, a constant 1. That is cheaper than testing
 * the gates.
 */
struct watch {
	const int *success, *failure, *other;
};

struct watches {
	struct watch post_send, post_recv, post_srq_recv, post_wq_recv, completion, req_notify_cq;
};

RDMA_TRACE_HIDDEN extern struct watches watches;

static inline __attribute__((always_inline)) bool is_idle(int switches)
{
	if (__builtin_expect(!switches, 1))
		return true;
	/* Without this, gcc loads the real function before the test: one more instruction. */
	asm volatile("" : : : "memory");
	return false;
}

#define IDLE(event) is_idle(*watches.event.success | *watches.event.failure)
/* For the wrappers that have a third event. */
#define ALL_IDLE(event) \
	is_idle(*watches.event.success | *watches.event.failure | *watches.event.other)

/* Whether an event or its failure would go anywhere. */
#define EITHER_WANTED(event) (WANTED(event) || WANTED(event##_failed))

/* Whether it is of a verb that has a watch. */
bool is_data_path_event(const char *name);
void fire_untraced(const char *what);

#endif
