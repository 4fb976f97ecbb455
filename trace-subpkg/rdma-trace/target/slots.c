// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "slots.h"

#include <string.h>

#include <glib.h>

#include <trace-subpkg/abi/live.h>

bool live_slots_are_counting(const struct target *target)
{
	struct live_root root;
	const struct lease *lease = &root.attachment.leases[LEASE_COUNTERS];

	return TARGET_GET(target, target->root, &root) &&
	       (lease->state == LEASE_HELD || !lease->offered);
}

void live_slots_copy(const struct target *target, FILE *to)
{
	struct live_root root;

	if (!TARGET_GET(target, target->root, &root))
		return;
	for (size_t i = 0; i < COUNTERS_MAX_SEGMENTS && root.counters[i]; i++) {
		g_autofree char *segment = NULL;
		struct counters_header header;
		size_t size;

		if (!TARGET_GET(target, root.counters[i], &header) || !header.used ||
		    header.used > COUNTERS_MAX_SLOTS)
			continue;
		size = (size_t)header.used * COUNTERS_SLOT_SIZE;
		segment = g_malloc(size);
		if (!target_read(target, (uintptr_t)root.counters[i], segment, size))
			continue;
		/* More may be in use by now. */
		memcpy(segment, &header, sizeof(header));
		fwrite(segment, size, 1, to);
	}
}
