/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Turns the ring's times into CLOCK_MONOTONIC, which is LTTng's clock too. Both
 * are read at each round, so the result follows the kernel's adjustments.
 */
#ifndef RDMA_TRACE_RECORD_RING_TIMELINE_H
#define RDMA_TRACE_RECORD_RING_TIMELINE_H

#include <stdbool.h>
#include <stdint.h>

struct moment {
	uint64_t ticks, ns;
};

struct timeline {
	bool counts_cycles;
	/* The ends of this round. */
	struct moment from, to;
	double ns_per_tick;
};

/* Whether the kernel trusts the cycle counter to agree between CPUs. */
bool cycles_are_reliable(void);

void timeline_begin(struct timeline *timeline, bool counts_cycles);
void timeline_advance(struct timeline *timeline);

/* An event from before this round was still being written during the last. */
static inline uint64_t timeline_ns(const struct timeline *timeline, uint64_t ticks)
{
	int64_t since = ticks - timeline->from.ticks;

	if (ticks <= timeline->from.ticks)
		return timeline->from.ns;
	if (ticks >= timeline->to.ticks)
		return timeline->to.ns;
	return timeline->from.ns + (int64_t)(since * timeline->ns_per_tick);
}

#endif
