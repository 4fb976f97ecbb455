/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The layout of the hash table in lib/map.h. */
#ifndef RDMA_TRACE_ABI_MAP_H
#define RDMA_TRACE_ABI_MAP_H

#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uintptr_t key, value;
};

struct map {
	/* The table's address, which is page aligned, plus log2 of its size. */
	uintptr_t table;
	/* Odd while entries move. */
	unsigned int moves;
	size_t count;
	/* Outgrown tables hold no memory, but a reader may still be in one. */
	uintptr_t outgrown[20];
};

#define MAP_BITS_MASK ((uintptr_t)63)

static inline struct map_slot *map_slots(uintptr_t table)
{
	return (struct map_slot *)(table & ~MAP_BITS_MASK);
}

static inline size_t map_size(uintptr_t table)
{
	return table ? (size_t)1 << (table & MAP_BITS_MASK) : 0;
}

#define map_for_each(map, slot)                \
	for ((slot) = map_slots((map)->table); \
	     (slot) && (slot) < map_slots((map)->table) + map_size((map)->table); (slot)++)

#endif
