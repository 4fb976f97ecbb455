/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A distribution of times: exact for few samples, and within 2% in fixed room for many. */
#ifndef RDMA_TRACE_MODEL_LATENCY_H
#define RDMA_TRACE_MODEL_LATENCY_H

#include <stdint.h>

/* Bin N of a histogram counts the times below 2^N ns that no earlier bin does. */
#define LATENCY_BINS 64

struct latency {
	uint64_t count;
	int64_t min, max;
	double sum;
	/* The samples, and later the count in each bucket. */
	uint64_t *values;
};

void latency_add(struct latency *latency, int64_t ns);
/* By nearest rank. There must be a sample. */
int64_t latency_percentile(const struct latency *latency, unsigned int per_mille);
void latency_histogram(const struct latency *latency, uint64_t bins[LATENCY_BINS]);
void latency_clear(struct latency *latency);

#endif
