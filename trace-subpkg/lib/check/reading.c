// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A registration pins pages, not their mapping, so a program may post memory that it cannot read
 * itself. A copy by the kernel is always safe, but takes most of a microsecond. So a region that
 * is much used is read directly, for as long as no hook has seen a call touch it. For what no
 * hook sees, it is probed again at each tick of the clock, and before each large read.
 *
 * So a small read still faults if an inline system call unmapped it earlier in the same tick. Only
 * the kernel or a signal handler can survive such a read, and the cheapest system call takes
 * longer than the 100 ns that a request may cost.
 */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "losses.h"
#include "reading.h"
#include "verbs/mapping.h"

#define COPY_SIZE 8192
#define COPIES_BEFORE_DIRECT 64
#define LARGE (64 << 10)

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

/* Any process may cut a file short, and a read beyond its end faults. */
static bool cannot_shrink(const struct mapping *mapping)
{
	static const char *const names[] = { "/anon_hugepage", "/SYSV", "/dev/zero" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (!strncmp(mapping->path, names[i], strlen(names[i])))
			return true;
	/* The latter is a program's own data. */
	return !mapping->inode || !strncmp(mapping->permissions, "rw-p", 4);
}

static bool pass_if_stable(const struct mapping *mapping, void *context)
{
	struct range *rest = context;

	if (mapping->end <= rest->start)
		return true;
	if (mapping->start > rest->start || mapping->permissions[0] != 'r' ||
	    !cannot_shrink(mapping))
		return false;
	rest->start = mapping->end;
	return !is_empty(*rest);
}

static bool is_stable(struct range range)
{
	return mappings_visit(pass_if_stable, &range) && is_empty(range);
}

static bool is_mapped(struct range range)
{
	uintptr_t start = range.start & -(uintptr_t)getpagesize();

	/* This only looks for holes. libc's would be a point of cancellation. */
	return !syscall(SYS_msync, start, range.end - start, MS_ASYNC);
}

/* Threads may race here, which only repeats a look. */
static __attribute__((noinline)) bool earns_direct_read(struct region *region, struct range range,
							int64_t now)
{
	size_t copies = __atomic_load_n(&region->copies, __ATOMIC_RELAXED);
	bool is_new = copies < COPIES_BEFORE_DIRECT;
	char byte;

	if (is_new) {
		copies += 1 + (range.end - range.start) / COPY_SIZE;
		if (copies < COPIES_BEFORE_DIRECT) {
			__atomic_store_n(&region->copies, copies, __ATOMIC_RELAXED);
			return false;
		}
	}
	if (!hooks_see_all() || (is_new && !is_stable(region->range)) ||
	    !is_mapped(region->range) || copy_safely(&byte, range.end - 1, 1)) {
		__atomic_store_n(&region->needs_copies, true, __ATOMIC_RELAXED);
		return false;
	}
	__atomic_store_n(&region->copies, COPIES_BEFORE_DIRECT, __ATOMIC_RELAXED);
	__atomic_store_n(&region->probed, now, __ATOMIC_RELAXED);
	return true;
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

bool sum_piece(struct sum *sum, const struct piece *piece, int64_t now)
{
	size_t size = piece->range.end - piece->range.start;
	struct region *region = piece->region;
	bool is_direct;

	if (unlikely(__atomic_load_n(&region->needs_copies, __ATOMIC_RELAXED) || !is_live(piece)))
		return sum_slowly(sum, piece);
	if (unlikely(size >= LARGE || __atomic_load_n(&region->probed, __ATOMIC_RELAXED) != now) &&
	    !earns_direct_read(region, piece->range, now))
		return sum_slowly(sum, piece);

	/* Pairs with region_stop_direct_reads(), which holds an unmapping up until we are done. */
	__atomic_fetch_add(&region->readers, 1, __ATOMIC_SEQ_CST);
	is_direct = !__atomic_load_n(&region->needs_copies, __ATOMIC_SEQ_CST) && is_live(piece);
	if (likely(is_direct))
		sum_add(sum, (const void *)piece->range.start, size);
	__atomic_fetch_sub(&region->readers, 1, __ATOMIC_RELEASE);
	return is_direct || sum_slowly(sum, piece);
}
