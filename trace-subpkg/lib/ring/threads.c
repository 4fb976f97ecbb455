// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/membarrier.h>
#include <stddef.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <trace-subpkg/lib/own_memory.h>

#include "threads.h"

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)

static bool take_entry(struct ring_threads *threads, uint32_t index, const bool *busy)
{
	uint32_t used = LOAD(threads->used);
	const bool *none = NULL;

	while (used <= index &&
	       !__atomic_compare_exchange_n(&threads->used, &used, index + 1, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
		;
	return !LOAD(threads->busy[index]) &&
	       __atomic_compare_exchange_n(&threads->busy[index], &none, busy, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

bool ring_threads_add(struct ring_threads *threads, struct ring_listing *listing, const bool *busy)
{
	/* By the list and not by the listing alone, because a fork empties the list. */
	if (LOAD(threads->busy[listing->index]) == busy ||
	    (listing->is_unlisted && LOAD(threads->unlisted)))
		return false;
	listing->is_unlisted = false;
	for (uint32_t i = 0; i < RING_MAX_THREADS && !listing->is_exiting; i++) {
		if (take_entry(threads, i, busy)) {
			listing->index = i;
			return true;
		}
	}
	listing->is_unlisted = true;
	__atomic_add_fetch(&threads->unlisted, 1, __ATOMIC_SEQ_CST);
	return true;
}

void ring_threads_remove(struct ring_threads *threads, struct ring_listing *listing,
			 const bool *busy)
{
	if (listing->is_unlisted && LOAD(threads->unlisted))
		__atomic_sub_fetch(&threads->unlisted, 1, __ATOMIC_SEQ_CST);
	listing->is_unlisted = false;
	listing->is_exiting = true;
	if (LOAD(threads->busy[listing->index]) == busy)
		STORE(threads->busy[listing->index], NULL);
}

void ring_threads_forget(struct ring_threads *threads)
{
	memset(threads, 0, offsetof(struct ring_threads, busy) + threads->used * sizeof(bool *));
}

static bool has_others(struct ring_threads *threads, const bool *own_busy)
{
	for (uint32_t i = 0; i < LOAD(threads->used); i++) {
		const bool *busy = LOAD(threads->busy[i]);

		if (busy && busy != own_busy)
			return true;
	}
	return false;
}

static bool order_other_threads(void)
{
	return !syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) &&
	       !syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
}

/* The flag goes with its thread, which may be ending now, or have ended with no destructor run. */
static bool is_idle(const bool *flag)
{
	uint8_t busy = 0;
	int error = flag ? copy_safely(&busy, (uintptr_t)flag, sizeof(busy)) : 0;

	return error ? error == EFAULT : !busy;
}

bool ring_threads_are_idle(struct ring_threads *threads, const bool *own_busy)
{
	if (*own_busy || LOAD(threads->unlisted))
		return false;
	if (!has_others(threads, own_busy))
		return true;
	if (!order_other_threads())
		return false;
	for (uint32_t i = 0; i < LOAD(threads->used); i++)
		if (!is_idle(LOAD(threads->busy[i])))
			return false;
	return true;
}
