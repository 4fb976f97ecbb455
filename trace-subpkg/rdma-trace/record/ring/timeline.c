// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <glib.h>

#include <trace-subpkg/abi/ring.h>

#include "timeline.h"

#define CLOCK_SOURCE "/sys/devices/system/clocksource/clocksource0/current_clocksource"
#define TRIES 4

bool cycles_are_reliable(void)
{
#ifdef __x86_64__
	g_autofree char *source = NULL;

	return g_file_get_contents(CLOCK_SOURCE, &source, NULL, NULL) && !strcmp(source, "tsc\n");
#else
	return false;
#endif
}

/* Of a few tries, the one that was interrupted least. */
static struct moment now(bool counts_cycles)
{
	uint64_t narrowest = UINT64_MAX;
	struct moment best = {};

	for (int i = 0; i < TRIES; i++) {
		uint64_t before = ring_clock(counts_cycles), ns = ring_clock(false);
		uint64_t width = ring_clock(counts_cycles) - before;

		if (width <= narrowest) {
			narrowest = width;
			best = (struct moment){ counts_cycles ? before + width / 2 : ns, ns };
		}
	}
#ifdef __x86_64__
	/* What is loaded from the ring next is no older than this moment. */
	__builtin_ia32_lfence();
#endif
	return best;
}

void timeline_begin(struct timeline *timeline, bool counts_cycles)
{
	*timeline = (struct timeline){ .counts_cycles = counts_cycles, .to = now(counts_cycles) };
}

void timeline_advance(struct timeline *timeline)
{
	struct moment *from = &timeline->from, *to = &timeline->to;

	*from = *to;
	*to = now(timeline->counts_cycles);
	/* The counter starts again after a suspend. */
	from->ticks = MIN(from->ticks, to->ticks - 1);
	timeline->ns_per_tick = (double)(to->ns - from->ns) / (double)(to->ticks - from->ticks);
}
