// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <trace-subpkg/abi/check.h>
#include <trace-subpkg/abi/stack.h>

#include "losses.h"
#include "verbs/mapping.h"

#define NAME_OF(symbol) #symbol
#define EXPANDED_NAME_OF(symbol) NAME_OF(symbol)

static const struct memory_hooks *hooks;
static uintptr_t page_size;

static struct range whole_pages(struct range range)
{
	return (struct range){ range.start & -page_size, (range.end + page_size - 1) & -page_size };
}

static bool covers(struct range outer, struct range inner)
{
	return outer.start <= inner.start && inner.end <= outer.end;
}

static struct range hull(struct range a, struct range b)
{
	return is_empty(a) ? b : (struct range){ MIN(a.start, b.start), MAX(a.end, b.end) };
}

struct found_mapping {
	uintptr_t address, end;
	/* Stands for the shared memory and its place, or is 0. */
	uint64_t shared;
};

static bool find_mapping(const struct mapping *mapping, void *context)
{
	struct found_mapping *found = context;
	uint64_t identity[] = { mapping->device, mapping->inode, mapping->start - mapping->offset };

	if (mapping->end <= found->address)
		return true;
	if (mapping->start <= found->address) {
		found->end = mapping->end;
		if (mapping->permissions[3] == 's')
			found->shared = digest_of(0, identity, sizeof(identity)) ?: 1;
	}
	return false;
}

static struct found_mapping mapping_at(uintptr_t address)
{
	struct found_mapping found = { .address = address };

	mappings_visit(find_mapping, &found);
	return found;
}

/* A pinned page is always resident, and stays so if the memory is shared. */
static bool has_gone(uintptr_t page)
{
	unsigned char state;

	return mincore((void *)page, 1, &state) ? errno == ENOMEM : !(state & 1);
}

/* An allocator gives back all of a chunk, or its end. */
static struct range tail_that_has_gone(struct range range)
{
	uintptr_t low = range.start, high = range.end - page_size;

	if (is_empty(range) || !has_gone(high))
		return (struct range){};
	while (low < high) {
		uintptr_t middle = low + ((high - low) / 2 & -page_size);

		if (has_gone(middle))
			high = middle;
		else
			low = middle + page_size;
	}
	return (struct range){ high, range.end };
}

static struct rdma_core_verbs_pages_lost event_of(const struct region *region,
						  const struct loss *loss, const char *call)
{
	return (struct rdma_core_verbs_pages_lost){
		.mr = region->mr,
		.lkey = region->lkey,
		.rkey = region->rkey,
		.loss = loss->number,
		.iova = region->iova + (loss->range.start - region->range.start),
		.length = loss->range.end - loss->range.start,
		.call = call,
	};
}

static void drop_loss(struct region *region, uint32_t index)
{
	memmove(&region->losses[index], &region->losses[index + 1],
		(region->loss_count - index - 1) * sizeof(struct loss));
	__atomic_store_n(&region->loss_count, region->loss_count - 1, __ATOMIC_RELAXED);
}

static void lose(struct region *region, struct range range, const struct memory_change *change)
{
	struct loss loss = { .range = overlap(region->range, range), .shared = change->shared };
	struct rdma_core_verbs_pages_lost e;

	if (is_empty(loss.range))
		return;
	for (uint32_t i = 0; i < region->loss_count; i++)
		if (covers(region->losses[i].range, loss.range))
			return;
	region_stop_direct_reads(region);
	if (region->loss_count == LOSSES_KEPT)
		drop_loss(region, 0);
	loss.number = __atomic_add_fetch(&check_state.losses, 1, __ATOMIC_RELAXED);
	region->losses[region->loss_count] = loss;
	__atomic_store_n(&region->loss_count, region->loss_count + 1, __ATOMIC_RELAXED);
	e = event_of(region, &loss, change->call);
	rdma_core_verbs_pages_lost_fire(&e);
}

/* Returns what the change may affect of the regions, from the first of them to the last. */
static struct range prepare_regions(struct memory_change *change)
{
	struct range range = { change->start, change->end }, affected = {};

	if (change->kind != CHANGE_MAY_DISCARD)
		range = whole_pages(range);
	spin_lock(&regions_lock);
	change->newest_region = newest_region;
	for (struct region *region = regions; region; region = region->next) {
		struct range part = overlap(region->range, range);

		if (is_empty(part))
			continue;
		region_stop_direct_reads(region);
		if (change->kind == CHANGE_MAY_DISCARD)
			region->freed = hull(region->freed, part);
		affected = hull(affected, part);
	}
	spin_unlock(&regions_lock);
	return whole_pages(affected);
}

static bool prepare_change(struct memory_change *change)
{
	struct range affected;

	if (change->kind == CHANGE_TRIMS) {
		change->newest_region = UINT64_MAX;
		return true;
	}
	if (!change->end)
		change->end = mapping_at(change->start).end;
	affected = prepare_regions(change);
	if (is_empty(affected) || change->kind == CHANGE_PROTECTS)
		return false;
	change->start = affected.start;
	change->end = affected.end;
	if (change->kind == CHANGE_UNMAPS)
		change->shared = mapping_at(affected.start).shared;
	return change->kind != CHANGE_MAY_DISCARD || !has_gone(affected.end - page_size);
}

/* What malloc_trim() may have taken: a free chunk keeps its first page and its last. */
static struct range trimmed(const struct region *region)
{
	struct range range = whole_pages(region->freed);

	if (range.end - range.start <= 2 * page_size)
		return (struct range){};
	return tail_that_has_gone((struct range){ range.start, range.end - page_size });
}

static void finish_change(struct memory_change *change)
{
	struct range range = { change->start, change->end };

	if (change->kind != CHANGE_UNMAPS)
		range = tail_that_has_gone(range);
	if (is_empty(range) && change->kind != CHANGE_TRIMS)
		return;
	spin_lock(&regions_lock);
	/* Another thread may have got the addresses, and registered them, since the call. */
	for (struct region *region = regions; region; region = region->next)
		if (region->serial <= change->newest_region)
			lose(region, change->kind == CHANGE_TRIMS ? trimmed(region) : range,
			     change);
	spin_unlock(&regions_lock);
}

static void restore(struct region *region, struct found_mapping mapping)
{
	for (uint32_t i = region->loss_count; i--;) {
		const struct loss *loss = &region->losses[i];
		struct rdma_core_verbs_pages_lost e;

		if (loss->shared != mapping.shared ||
		    is_empty(overlap(loss->range, (struct range){ mapping.address, mapping.end })))
			continue;
		e = event_of(region, loss, "mmap");
		rdma_core_verbs_pages_restored_fire(&e);
		drop_loss(region, i);
	}
}

static bool before(struct memory_change *change)
{
	bool matters;

	if (!is_checking() || in_check ||
	    (change->end && !regions_may_be_in((struct range){ change->start, change->end })))
		return false;
	KEEP_ERRNO;

	in_check = true;
	matters = prepare_change(change);
	in_check = false;
	return matters;
}

static void after(struct memory_change *change)
{
	KEEP_ERRNO;

	in_check = true;
	finish_change(change);
	in_check = false;
}

static void mapped_shared(uintptr_t start)
{
	struct found_mapping mapping;
	KEEP_ERRNO;

	if (!is_checking() || in_check || !__atomic_load_n(&check_state.losses, __ATOMIC_RELAXED))
		return;
	in_check = true;
	mapping = mapping_at(start);
	spin_lock(&regions_lock);
	for (struct region *region = regions; region && mapping.shared; region = region->next)
		restore(region, mapping);
	spin_unlock(&regions_lock);
	in_check = false;
}

void losses_prepare(void)
{
	static const struct memory_watcher watcher = { before, after, mapped_shared };
	struct memory_hooks *found = dlsym(RTLD_DEFAULT, EXPANDED_NAME_OF(MEMORY_HOOKS));

	page_size = getpagesize();
	hooks = found;
	if (found)
		__atomic_store_n(&found->watcher, &watcher, __ATOMIC_RELEASE);
	else
		dlerror();
}

void losses_need_hooks(void)
{
	static bool has_looked;

	if (!hooks && !__atomic_exchange_n(&has_looked, true, __ATOMIC_RELAXED))
		FIRE(check_limited, "its preload was not loaded");
}

bool hooks_guard(struct range range)
{
	/* What rewrites the program's table of addresses rewrites ours too. */
	void *volatile first = munmap;

	return hooks && first == hooks->munmap && hooks->guards(range.start, range.end);
}

void losses_look_for(struct range range)
{
	struct memory_change change = {
		.call = "", .kind = CHANGE_HAS_DISCARDED, .start = range.start, .end = range.end
	};
	unsigned char state;

	/* A page that is only protected may still be the region's. */
	if (!mincore((void *)((range.end - 1) & -page_size), 1, &state) || errno != ENOMEM ||
	    !prepare_change(&change))
		return;
	finish_change(&change);
	/* No hook saw it, so it is taken to have come before the post. */
	post_start.losses = __atomic_load_n(&check_state.losses, __ATOMIC_RELAXED);
}

uint32_t loss_in(struct region *region, struct range range, uint32_t known, bool *is_first_use)
{
	uint32_t number = 0;

	*is_first_use = false;
	spin_lock(&regions_lock);
	for (uint32_t i = 0; i < region->loss_count && !number; i++) {
		struct loss *loss = &region->losses[i];

		if (is_empty(overlap(loss->range, range)))
			continue;
		number = loss->number;
		*is_first_use = number <= known && !loss->was_used;
		loss->was_used |= *is_first_use;
	}
	spin_unlock(&regions_lock);
	return number;
}
