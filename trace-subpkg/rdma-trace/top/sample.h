/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The queues of every process that we may read, at one moment. */
#ifndef RDMA_TRACE_TOP_SAMPLE_H
#define RDMA_TRACE_TOP_SAMPLE_H

#include "queue.h"
#include "target/kernel.h"

struct sample {
	int64_t taken_us;
	/* Since the sample before, or 0. */
	double seconds;
	/* Of struct queue, which it owns. */
	GPtrArray *queues;
	/* The same, by pid and id. */
	GHashTable *index;
	/* Of struct process: those that have a queue. It does not own them. */
	GHashTable *processes;
	/* How many processes were left out because their job cannot be read. */
	unsigned int unsure;
	/* How many have called no verb since top switched their counters on. */
	unsigned int silent;
	/* How many have refused their counters, and how many could not be read in time. */
	unsigned int refused, late;
};

struct sample *sample_new(void);
/* The header counts as one. 0 if the memory holds no counters. */
size_t slots_in_use(const void *memory, size_t size);
/* Adds the queues of a segment that is mapped at memory, if it holds counters. */
void sample_add_segment(struct sample *sample, const void *memory, size_t size,
			const struct process *process);
/* Adds the queues of a subprocess's answer (snapshot.h). view may be NULL. */
void sample_add_answer(struct sample *sample, GBytes *answer, const struct process *process,
		       const struct kernel_view *view);
/* Gives the queues their rates and stalls. */
void sample_compare(struct sample *sample, const struct sample *before);
/* Of struct process, by pid. Free with g_list_free(). */
GList *sample_processes(const struct sample *sample);
void sample_free(struct sample *sample);

#endif
