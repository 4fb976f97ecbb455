/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Takes the records out of the ring, each pool in the order of time. Any process
 * can write anything there, so only what has been copied and checked is passed on.
 */
#ifndef RDMA_TRACE_RECORD_RING_DRAIN_H
#define RDMA_TRACE_RECORD_RING_DRAIN_H

#include "memory.h"
#include "timeline.h"

struct drain_hooks {
	void (*record)(const struct drained *record);
	/* Called before a pool's records and after them, since the loss was somewhere between. */
	void (*lost)(enum ring_pool pool, uint64_t count, uint64_t time);
};

struct cursor {
	/* Of the next record. */
	uint64_t ticks;
	struct ring_chunk *chunk;
	uint32_t index, end;
	bool closed;
};

struct drain {
	const struct ring_memory *memory;
	const struct drain_hooks *hooks;
	struct timeline timeline;
	/* Records that made no sense. Each is passed on as one loss, though it may hide more. */
	uint64_t damaged;

	uint64_t lost[RING_POOLS];
	/* The enum ring_pool that each event may be in, or RING_POOLS. */
	uint8_t pools[EVENT_COUNT];
	uint32_t read[RING_POOLS][RING_MAX_CHUNKS];
	struct cursor heap[RING_MAX_CHUNKS];
};

void drain_begin(struct drain *drain, const struct ring_memory *memory,
		 const struct drain_hooks *hooks);
/*
 * Passes on all that was written until now, and returns its size. is_gone may be
 * NULL. The chunks of a writer for which it is true are taken back.
 */
uint64_t drain_round(struct drain *drain, bool (*is_gone)(uint32_t writer));

#endif
