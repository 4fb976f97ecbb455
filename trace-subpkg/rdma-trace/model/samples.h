/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The times of some of a connection's messages. It keeps runs of messages in a row, and
 * every second run once it is full. Both ends choose by the ordinal, so they keep the same.
 */
#ifndef RDMA_TRACE_MODEL_SAMPLES_H
#define RDMA_TRACE_MODEL_SAMPLES_H

#include <glib.h>
#include <stdint.h>

#define SAMPLE_RUN 32
#define RUNS_KEPT 16

struct samples {
	int64_t *times;
	uint32_t count;
	/* One run in 2^shift is kept. */
	uint32_t shift;
};

/* Ordinals must come in order, from 0. */
void samples_add(struct samples *samples, uint64_t ordinal, int64_t time);
/* The ordinal of times[index]; and the time of an ordinal, or 0. */
uint64_t samples_ordinal(const struct samples *samples, uint32_t index);
int64_t samples_time(const struct samples *samples, uint64_t ordinal);

#endif
