// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A registration pins pages, not their mapping, so a program may post memory that it cannot read
 * itself. A copy by the kernel is always safe, but takes most of a microsecond. So a region that is
 * much used is read directly, if it can only go by a call that a hook sees, and until one does.
 */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "losses.h"
#include "own_memory.h"
#include "reading.h"
#include "verbs/mapping.h"

#define COPY_SIZE 8192
#define COPIES_BEFORE_DIRECT 64

bool sum_copy(struct sum *sum, struct range range)
{
	char copy[COPY_SIZE];

	while (!is_empty(range)) {
		size_t size = MIN(range.end - range.start, sizeof(copy));

		if (copy_safely(copy, range.start, size))
			return false;
		sum_add(sum, copy, size);
		range.start += size;
	}
	return true;
}

static bool pass_if_readable(const struct mapping *mapping, void *context)
{
	struct range *rest = context;

	if (mapping->end <= rest->start)
		return true;
	if (mapping->start > rest->start || mapping->permissions[0] != 'r')
		return false;
	rest->start = mapping->end;
	return !is_empty(*rest);
}

static bool is_readable(struct range range)
{
	return mappings_visit(pass_if_readable, &range) && is_empty(range);
}

/* Threads may race here, which only repeats a look. */
static __attribute__((noinline)) bool earns_direct_read(struct region *region, size_t size)
{
	size_t copies = __atomic_load_n(&region->copies, __ATOMIC_RELAXED) + 1 + size / COPY_SIZE;

	if (copies >= COPIES_BEFORE_DIRECT &&
	    (!hooks_guard(region->range) || !is_readable(region->range))) {
		__atomic_store_n(&region->needs_copies, true, __ATOMIC_RELAXED);
		return false;
	}
	__atomic_store_n(&region->copies, MIN(copies, COPIES_BEFORE_DIRECT), __ATOMIC_RELAXED);
	return copies >= COPIES_BEFORE_DIRECT;
}

static inline bool is_live(const struct piece *piece)
{
	return __atomic_load_n(&piece->region->serial, __ATOMIC_SEQ_CST) == piece->serial;
}

static __attribute__((noinline)) bool sum_slowly(struct sum *sum, const struct piece *piece)
{
	bool unused;

	if (!is_live(piece))
		return false;
	if (!sum_copy(sum, piece->range)) {
		losses_look_for(piece->range);
		return false;
	}
	/* What now lies at the address of lost pages is not what the device sees. */
	return is_live(piece) && !(__atomic_load_n(&piece->region->loss_count, __ATOMIC_RELAXED) &&
				   loss_in(piece->region, piece->range, 0, &unused));
}

bool sum_piece(struct sum *sum, const struct piece *piece)
{
	size_t size = piece->range.end - piece->range.start;
	struct region *region = piece->region;
	bool is_direct;

	if (unlikely(__atomic_load_n(&region->needs_copies, __ATOMIC_RELAXED) || !is_live(piece)))
		return sum_slowly(sum, piece);
	if (unlikely(__atomic_load_n(&region->copies, __ATOMIC_RELAXED) < COPIES_BEFORE_DIRECT) &&
	    !earns_direct_read(region, size))
		return sum_slowly(sum, piece);

	/* Pairs with region_stop_direct_reads(), which holds an unmapping up until we are done. */
	__atomic_fetch_add(&region->readers, 1, __ATOMIC_SEQ_CST);
	is_direct = !__atomic_load_n(&region->needs_copies, __ATOMIC_SEQ_CST) && is_live(piece);
	if (likely(is_direct))
		sum_add(sum, (const void *)piece->range.start, size);
	__atomic_fetch_sub(&region->readers, 1, __ATOMIC_RELEASE);
	return is_direct || sum_slowly(sum, piece);
}
