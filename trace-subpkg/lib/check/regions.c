// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "digest.h"
#include "own_memory.h"
#include "pages.h"
#include "regions.h"

/* free() asks about every chunk, so the regions in each 64 KiB are counted, modulo 4 GiB. */
#define GRAIN_BITS 16
#define GRAINS (1 << 16)

bool regions_lock;
struct region *regions;
uint64_t newest_region;
struct map regions_by_key;

static struct map regions_by_id;
static struct pool pool = { .size = sizeof(struct region) };
static uint32_t *grains;

uint64_t device_number(const char *name)
{
	struct sum sum = {};

	sum_add(&sum, name, strlen(name));
	return sum_end(&sum);
}

static size_t grains_in(struct range range)
{
	return MIN(((range.end - 1) >> GRAIN_BITS) - (range.start >> GRAIN_BITS) + 1, GRAINS);
}

static uint32_t *grain(struct range range, size_t index)
{
	return &grains[((range.start >> GRAIN_BITS) + index) % GRAINS];
}

static void count_grains(struct range range, int change)
{
	for (size_t i = 0; i < grains_in(range); i++)
		__atomic_store_n(grain(range, i), *grain(range, i) + change, __ATOMIC_RELAXED);
}

bool regions_may_be_in(struct range range)
{
	if (is_empty(range) || !__atomic_load_n(&grains, __ATOMIC_ACQUIRE))
		return false;
	for (size_t i = 0; i < grains_in(range); i++)
		if (__atomic_load_n(grain(range, i), __ATOMIC_RELAXED))
			return true;
	return false;
}

void region_stop_direct_reads(struct region *region)
{
	/* Pairs with the reader, which counts itself and then looks at this. */
	__atomic_store_n(&region->needs_copies, true, __ATOMIC_SEQ_CST);
	for (unsigned int tries = 0; __atomic_load_n(&region->readers, __ATOMIC_SEQ_CST);)
		if (!check_back_off(tries++))
			return;
}

/* The kernel does not copy from a GPU's memory or a device's. */
static bool is_ordinary(struct range range)
{
	static bool has_complained;
	char byte;
	int error = copy_safely(&byte, range.start, 1) ?: copy_safely(&byte, range.end - 1, 1);

	if (error && error != EFAULT && !__atomic_exchange_n(&has_complained, 1, __ATOMIC_RELAXED))
		FIRE(check_limited, "process_vm_readv is not allowed");
	return !error;
}

static void add(const struct region *facts)
{
	struct region *region;

	if (is_empty(facts->range) || !is_ordinary(facts->range))
		return;
	spin_lock(&tables_lock);
	if (!grains)
		__atomic_store_n(&grains, map_private(GRAINS * sizeof(*grains)), __ATOMIC_RELEASE);
	region = grains ? check_take(&pool) : NULL;
	if (!region || !map_put(&regions_by_id, facts->mr, (uintptr_t)region)) {
		spin_unlock(&tables_lock);
		return;
	}
	region->mr = facts->mr;
	region->device = facts->device;
	region->iova = facts->iova;
	region->lkey = facts->lkey;
	region->rkey = facts->rkey;
	region->range = facts->range;
	region->copies = region->loss_count = 0;
	region->freed = (struct range){};

	spin_lock(&regions_lock);
	__atomic_store_n(&region->serial, ++newest_region, __ATOMIC_SEQ_CST);
	__atomic_store_n(&region->needs_copies, false, __ATOMIC_SEQ_CST);
	region->previous = NULL;
	region->next = regions;
	if (regions)
		regions->previous = region;
	regions = region;
	count_grains(region->range, 1);
	spin_unlock(&regions_lock);

	map_put(&regions_by_key, key_of(region->device, region->lkey), (uintptr_t)region);
	spin_unlock(&tables_lock);
}

/* Returns whether it was known, and then what it was. */
static bool take_out(int64_t mr, struct region *facts)
{
	struct region *region;

	spin_lock(&tables_lock);
	region = (void *)map_get(&regions_by_id, mr);
	if (region) {
		map_remove(&regions_by_id, mr);
		/* Another thread may have been given the key already. */
		if (region_with_key(region->device, region->lkey) == region)
			map_remove(&regions_by_key, key_of(region->device, region->lkey));
		spin_lock(&regions_lock);
		*facts = (struct region){ .mr = mr,
					  .device = region->device,
					  .iova = region->iova,
					  .range = region->range };
		__atomic_store_n(&region->serial, 0, __ATOMIC_SEQ_CST);
		region_stop_direct_reads(region);
		*(region->previous ? &region->previous->next : &regions) = region->next;
		if (region->next)
			region->next->previous = region->previous;
		count_grains(region->range, -1);
		spin_unlock(&regions_lock);
		pool_give(&pool, region);
	}
	spin_unlock(&tables_lock);
	return region;
}

void region_registered(const struct rdma_core_verbs_reg_mr *e)
{
	/* With on-demand paging the device follows the mapping, and a read would bring pages in. */
	if ((strcmp(e->verb, "ibv_reg_mr") != 0 && strcmp(e->verb, "ibv_reg_mr_ex") != 0) ||
	    e->fd != RDMA_ABSENT || e->access & IBV_ACCESS_ON_DEMAND)
		return;
	add(&(struct region){ .mr = e->mr,
			      .device = device_number(e->dev),
			      .iova = e->access & IBV_ACCESS_ZERO_BASED ? 0 : e->iova,
			      .lkey = e->lkey,
			      .rkey = e->rkey,
			      .range = { e->addr, (uintptr_t)e->addr + e->length } });
}

/* A device may pin the pages anew for any change, so what was lost is forgotten. */
void region_reregistered(const struct rdma_core_verbs_rereg_mr *e)
{
	struct region facts;

	if (!take_out(e->mr, &facts) ||
	    (e->access != RDMA_ABSENT &&
	     e->access & (IBV_ACCESS_ON_DEMAND | IBV_ACCESS_ZERO_BASED)))
		return;
	if (e->flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		facts.iova = e->addr;
		facts.range = (struct range){ e->addr, (uintptr_t)e->addr + e->length };
	}
	facts.lkey = e->lkey;
	facts.rkey = e->rkey;
	add(&facts);
}

void region_deregistered(const struct rdma_core_verbs_dereg_mr *e)
{
	struct region facts;

	if (e->mr > 0)
		take_out(e->mr, &facts);
}

/* Another thread may have been changing them, so nothing is freed. */
void regions_forget(void)
{
	regions_lock = false;
	regions = NULL;
	regions_by_key = regions_by_id = (struct map){};
	pool = (struct pool){ .size = pool.size };
}
