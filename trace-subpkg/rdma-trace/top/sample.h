/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The counters of every process that we may read, at one moment. */
#ifndef RDMA_TRACE_TOP_SAMPLE_H
#define RDMA_TRACE_TOP_SAMPLE_H

#include "queue.h"

struct sample {
	int64_t taken_us;
	/* Since the sample before, or 0. */
	double seconds;
	/* Of struct queue, which it owns. */
	GPtrArray *queues;
	/* The same, by pid and id. */
	GHashTable *index;
};

struct sample *sample_new(void);
/* Adds the queues of a segment that is mapped at memory, if it holds counters. */
void sample_add_segment(struct sample *sample, const void *memory, size_t size, pid_t pid,
			const char *process);
/* Gives the queues their rates. */
void sample_compare(struct sample *sample, const struct sample *before);
void sample_free(struct sample *sample);

/* segments.c. Frees before, which may be NULL. pid 0 means every process. */
struct sample *sample_take(struct sample *before, pid_t pid, GError **error);

#endif
