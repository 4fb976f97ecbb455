// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "latency.h"

/* Each power of two is cut into 32 buckets. */
#define FINE_BITS 5
#define BUCKETS (LATENCY_BINS << FINE_BITS)
#define EXACT_SAMPLES BUCKETS

static unsigned int bits(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static unsigned int bucket_of(uint64_t ns)
{
	unsigned int shift = MAX(bits(ns), FINE_BITS + 1) - (FINE_BITS + 1);

	return (shift << FINE_BITS) + (ns >> shift);
}

static uint64_t middle_of(unsigned int bucket)
{
	unsigned int shift = MAX(bucket >> FINE_BITS, 1) - 1;

	return ((uint64_t)(bucket - (shift << FINE_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

static void switch_to_buckets(struct latency *latency)
{
	uint64_t *buckets = g_new0(uint64_t, BUCKETS);

	for (uint64_t i = 0; i < latency->count; i++)
		buckets[bucket_of(latency->values[i])]++;
	g_free(latency->values);
	latency->values = buckets;
}

void latency_add(struct latency *latency, int64_t ns)
{
	uint64_t count = latency->count;

	if (count < EXACT_SAMPLES) {
		if (!(count & (count - 1)))
			latency->values = g_renew(uint64_t, latency->values, MAX(2 * count, 1));
		latency->values[count] = ns;
	} else {
		if (count == EXACT_SAMPLES)
			switch_to_buckets(latency);
		latency->values[bucket_of(ns)]++;
	}
	latency->min = count ? MIN(latency->min, ns) : ns;
	latency->max = MAX(latency->max, ns);
	latency->sum += (double)ns;
	latency->count++;
}

static int ascending(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

int64_t latency_percentile(const struct latency *latency, unsigned int per_mille)
{
	uint64_t rank = MAX((latency->count * per_mille + 999) / 1000, 1), seen = 0;
	unsigned int bucket = 0;

	if (latency->count <= EXACT_SAMPLES) {
		qsort(latency->values, latency->count, sizeof(uint64_t), ascending);
		return latency->values[rank - 1];
	}
	while ((seen += latency->values[bucket]) < rank)
		bucket++;
	return CLAMP((int64_t)middle_of(bucket), latency->min, latency->max);
}

void latency_histogram(const struct latency *latency, uint64_t bins[LATENCY_BINS])
{
	memset(bins, 0, LATENCY_BINS * sizeof(*bins));
	if (latency->count <= EXACT_SAMPLES) {
		for (uint64_t i = 0; i < latency->count; i++)
			bins[bits(latency->values[i])]++;
		return;
	}
	for (unsigned int bucket = 0; bucket < BUCKETS; bucket++)
		if (latency->values[bucket])
			bins[bits(middle_of(bucket))] += latency->values[bucket];
}

void latency_clear(struct latency *latency)
{
	g_free(latency->values);
	*latency = (struct latency){};
}
