// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Unwinding takes microseconds, so it is done once for each place. The next time, the place is
 * known by its stack pointer, and by the same return addresses lying in the same slots.
 */
#include "pages.h"
#include "places.h"
#include "ring/stack.h"
#include "state.h"

#define PLACES 8192
#define TRIES 64

struct place {
	/* Set first, to claim it, and last, to publish it. */
	bool is_taken, is_ready;
	struct return_slots slots;
};

static struct place *places;

/* Innermost first: each match shows that the frame with the next slot is there to be read. */
static inline __attribute__((no_sanitize("address", "thread"))) bool
is_here(const struct return_slots *slots)
{
	for (unsigned int i = 0; i < slots->count; i++)
		if (*slots->slot[i].at != slots->slot[i].address)
			return false;
	return true;
}

static __attribute__((noinline)) struct place *make_table(void)
{
	struct place *made = map_private(PLACES * sizeof(*made)), *found = NULL;

	if (!made || __atomic_compare_exchange_n(&places, &found, made, false, __ATOMIC_ACQ_REL,
						 __ATOMIC_ACQUIRE))
		return made;
	munmap(made, PLACES * sizeof(*made));
	return found;
}

__attribute__((noinline)) uint32_t place_of_caller(void)
{
	struct place *table = __atomic_load_n(&places, __ATOMIC_ACQUIRE) ?: make_table();
	const void *frame = __builtin_frame_address(0);
	uint32_t home = (uintptr_t)frame * UINT64_C(0x9e3779b97f4a7c15) >> 32;

	for (uint32_t i = 0; table && i < TRIES; i++) {
		uint32_t index = (home + i) % PLACES;
		struct place *place = &table[index];

		if (__atomic_load_n(&place->is_ready, __ATOMIC_ACQUIRE)) {
			if (place->slots.above == frame && is_here(&place->slots))
				return index + 1;
		} else if (!__atomic_exchange_n(&place->is_taken, true, __ATOMIC_RELAXED)) {
			place->slots.above = frame;
			stack_find_slots(&place->slots);
			FIRE(check_site, index + 1);
			__atomic_store_n(&place->is_ready, true, __ATOMIC_RELEASE);
			return index + 1;
		}
	}
	return 0;
}

void places_forget(void)
{
	places = NULL;
}
