// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "samples.h"

/* UINT64_MAX if its run is not kept. */
static uint64_t index_of(const struct samples *samples, uint64_t ordinal)
{
	uint64_t run = ordinal / SAMPLE_RUN;

	if (run & ((UINT64_C(1) << samples->shift) - 1))
		return UINT64_MAX;
	return (run >> samples->shift) * SAMPLE_RUN + ordinal % SAMPLE_RUN;
}

static void halve(struct samples *samples)
{
	for (size_t run = 1; run < RUNS_KEPT / 2; run++)
		memcpy(samples->times + run * SAMPLE_RUN, samples->times + 2 * run * SAMPLE_RUN,
		       SAMPLE_RUN * sizeof(*samples->times));
	samples->count /= 2;
	samples->shift++;
}

void samples_add(struct samples *samples, uint64_t ordinal, int64_t time)
{
	if (index_of(samples, ordinal) != samples->count)
		return;
	if (samples->count == RUNS_KEPT * SAMPLE_RUN)
		halve(samples);
	if (!(samples->count % SAMPLE_RUN))
		samples->times = g_renew(int64_t, samples->times, samples->count + SAMPLE_RUN);
	samples->times[samples->count++] = time;
}

uint64_t samples_ordinal(const struct samples *samples, uint32_t index)
{
	return ((uint64_t)(index / SAMPLE_RUN) << samples->shift) * SAMPLE_RUN + index % SAMPLE_RUN;
}

int64_t samples_time(const struct samples *samples, uint64_t ordinal)
{
	uint64_t index = index_of(samples, ordinal);

	return index < samples->count ? samples->times[index] : 0;
}
