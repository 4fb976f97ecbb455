/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes the ring, and hands it out. trace-subpkg/abi/ring.h has its layout. */
#ifndef RDMA_TRACE_RECORD_RING_MEMORY_H
#define RDMA_TRACE_RECORD_RING_MEMORY_H

#include "catalogue/payload.h"
#include "system/fault.h"

/* The recorder's own copy of what it wrote to the header, which any process can spoil. */
struct ring_memory {
	int fd;
	char *base;
	size_t size;
	struct ring_geometry pools[RING_POOLS];
	bool counts_cycles;
	/* The most that it may take, or 0. */
	uint64_t room;
	bool enabled[EVENT_COUNT], wants_stack[EVENT_COUNT];
};

/*
 * Takes counts_cycles, enabled and wants_stack from memory. The pools are for requests and for
 * each of the rest, in bytes. They shrink to fit `ulimit -f`.
 */
bool memory_create(struct ring_memory *memory, uint64_t requests, uint64_t others,
		   struct fault *fault);
void memory_destroy(struct ring_memory *memory);
/* Has the processes that are left stop writing. */
void memory_disable(struct ring_memory *memory);

/* A descriptor for one process, or -1. */
int memory_share(const struct ring_memory *memory);
/* Whether any process still maps one of those. */
bool memory_is_shared(const struct ring_memory *memory);

static inline uint64_t pool_size(const struct ring_memory *memory, enum ring_pool pool)
{
	return (uint64_t)memory->pools[pool].chunk_size * memory->pools[pool].chunk_count;
}

#endif
