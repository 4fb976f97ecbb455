/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The regions in ordinary, pinned memory. No other memory is ever read. */
#ifndef RDMA_TRACE_CHECK_REGIONS_H
#define RDMA_TRACE_CHECK_REGIONS_H

#include "state.h"

#define LOSSES_KEPT 8

struct range {
	uintptr_t start, end;
};

struct loss {
	struct range range;
	/* What was mapped there, if that was shared; or 0. */
	uint64_t shared;
	uint32_t number;
	bool was_used;
};

struct region {
	struct region *next, *previous;
	/* From 1, in the order of registration; 0 once it has ended. */
	uint64_t serial;
	int64_t mr;
	uint64_t device, iova;
	uint32_t lkey, rkey;
	struct range range;

	/* See reading.c. */
	bool needs_copies;
	uint32_t readers, copies;

	/* Guarded by regions_lock. The count may be read without it. */
	uint32_t loss_count;
	struct loss losses[LOSSES_KEPT];
	/* Covers all of it that the allocator has been given back. */
	struct range freed;
};

/* Guards the list. Its holder neither allocates nor maps, because the hooks take it. */
RDMA_TRACE_HIDDEN extern bool regions_lock;
RDMA_TRACE_HIDDEN extern struct region *regions;
RDMA_TRACE_HIDDEN extern uint64_t newest_region;
RDMA_TRACE_HIDDEN extern struct map regions_by_key;

static inline struct range overlap(struct range a, struct range b)
{
	return (struct range){ MAX(a.start, b.start), MIN(a.end, b.end) };
}

static inline bool is_empty(struct range range)
{
	return range.start >= range.end;
}

uint64_t device_number(const char *name);

static inline struct region *region_with_key(uint64_t device, uint32_t lkey)
{
	struct region *region = (void *)map_get(&regions_by_key, key_of(device, lkey));

	return region && region->lkey == lkey && region->device == device ? region : NULL;
}

/* Takes no lock. False only if no region is in the range. */
bool regions_may_be_in(struct range range);

void region_registered(const struct rdma_core_verbs_reg_mr *e);
void region_reregistered(const struct rdma_core_verbs_rereg_mr *e);
void region_deregistered(const struct rdma_core_verbs_dereg_mr *e);
void regions_forget(void);

/* Returns once no thread reads the region's memory directly, and none will again. */
void region_stop_direct_reads(struct region *region);

#endif
