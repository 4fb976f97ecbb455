// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "address_space.h"

#include <string.h>

#include <glib.h>

#include "process.h"

/* Of what the process has never used. It may yet grow, so nearly all of that stays its own. */
#define ONE_PART_IN 64
/* Enough for the smallest ring. */
#define LEAST_ROOM (UINT64_C(256) << 10)
#define LEAST_SPARE (UINT64_C(4) << 20)

/* False if no number follows the label, as in "unlimited". */
static bool number_after(const char *text, const char *label, uint64_t *number)
{
	const char *at = text ? strstr(text, label) : NULL;
	char *end;

	if (!at)
		return false;
	at += strlen(label);
	*number = g_ascii_strtoull(at, &end, 10);
	return end != at;
}

uint64_t address_space_room(pid_t pid)
{
	g_autofree char *limits = process_file(pid, "limits", NULL), *status = NULL;
	uint64_t limit, used_kib = 0, spare;

	if (!number_after(limits, "\nMax address space", &limit))
		return UINT64_MAX;
	status = process_file(pid, "status", NULL);
	/* A peak above the limit is from before that was set. */
	if (number_after(status, "\nVmPeak:", &used_kib) && used_kib << 10 > limit)
		number_after(status, "\nVmSize:", &used_kib);
	spare = limit - MIN(used_kib << 10, limit);
	return spare < LEAST_SPARE ? 0 : MAX(spare / ONE_PART_IN, LEAST_ROOM);
}
