/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The events of rdma_core_verbs. */
#ifndef RDMA_TRACE_VERBS_SITES_H
#define RDMA_TRACE_VERBS_SITES_H

#include <libibverbs/trace_call.h>

#define RDMA_CATALOGUE "trace-subpkg/events/verbs.h"
#include <libibverbs/trace_expand.h>

#define WANTED(event) rdma_trace_wanted(rdma_core_verbs, event)
#define FIRE(event, ...) rdma_trace_fire(rdma_core_verbs, event, __VA_ARGS__)

/*
 * A data path wrapper does nothing while both words that it watches are 0. They
 * are LTTng's own switches for its two events or, in the modes usdt and
 * counters, a constant 1. That is cheaper than testing two gates.
 */
struct watch {
	const int *success, *failure;
};

struct watches {
	struct watch post_send, post_recv, post_srq_recv, post_wq_recv, completion, req_notify_cq;
};

RDMA_TRACE_HIDDEN extern struct watches watches;

#define IDLE(event) __builtin_expect(!(*watches.event.success | *watches.event.failure), 1)

/* Whether an event or its failure would go anywhere. */
#define EITHER_WANTED(event) (WANTED(event) || WANTED(event##_failed))

/* In the mode counters. Then no wrapper is ever idle, and each starts with its fast path. */
RDMA_TRACE_HIDDEN extern bool counting;

void fire_untraced(const char *what);

#endif
