/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Jobs: which rank and which attempt each process is, from the recorders' notes. */
#ifndef RDMA_TRACE_MODEL_JOBS_H
#define RDMA_TRACE_MODEL_JOBS_H

#include "model.h"

void jobs_gather(struct model *model);
void job_free(void *job);
/* For g_ptr_array_sort() of processes. Those without a rank come first. */
int by_rank(const void *left, const void *right);

/* "rank 3" or "ranks 0-2, 7", for the ranks that the processes have; NULL for none. Free it. */
char *ranks_in_words(const GPtrArray *processes);
/* The same for the job's ranks that have no process in the traces. */
char *missing_ranks_in_words(const struct job *job);

#endif
