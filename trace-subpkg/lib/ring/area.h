/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A process's mappings of a ring: the first chunks of each pool, or all of them. */
#ifndef RDMA_TRACE_RING_AREA_H
#define RDMA_TRACE_RING_AREA_H

#include <stddef.h>

#include <trace-subpkg/lib/pages.h>
#include <trace-subpkg/abi/ring.h>

/* A part for each pool, and one for the ring up to its first chunk. */
#define AREA_HEADER RING_POOLS
#define AREA_PARTS (RING_POOLS + 1)

/* Nothing but `next` changes once it is mapped, so a slow thread sees one consistent ring. */
struct ring_area {
	/* Checked copies, because other processes can write to the header. Offsets are in the parts. */
	struct ring_geometry pools[RING_POOLS];
	struct area_part {
		char *start;
		uint64_t offset, size;
	} parts[AREA_PARTS];
	struct ring_area *next;
};

/* Fills in the pools. False if the ring is not one that this build can write. */
bool area_read(struct ring_area *area, int fd, bool *counts_cycles);
/* Leaves out chunks until the rest fit. False if too few would be left. */
bool area_shrink(struct ring_area *area, uint64_t room);
/* Returns a mapped copy of what area_read() gave, or NULL. */
struct ring_area *area_map(const struct ring_area *wanted, int fd);
void area_unmap(struct ring_area *area);

/* For a thread that goes on writing there, and must not reach the ring. */
void area_make_private(struct ring_area *area);
/* The same, and returns another area with the ring, or NULL. */
struct ring_area *area_move(struct ring_area *area);

/* Returns NULL on failure. fd is -1 for private memory, and over may be NULL. */
void *map_unlocked(int fd, uint64_t offset, size_t size, void *over);

static inline struct ring_chunk *area_chunk(const struct ring_area *area, enum ring_pool pool,
					    size_t index)
{
	return (void *)(area->parts[pool].start + area->pools[pool].offset +
			index * area->pools[pool].chunk_size);
}

#endif
