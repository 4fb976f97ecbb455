/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds each start of each rank in the recorders' notes. */
#ifndef RDMA_TRACE_MODEL_RUNS_H
#define RDMA_TRACE_MODEL_RUNS_H

#include "attempts.h"

/* All the runs of one job, or those with no rank and the same -o. */
struct series {
	/* As in struct job. The name is NULL if they have no rank. */
	const char *name;
	int32_t size;
	/* Of struct run. */
	GPtrArray *runs;
};

/* Returns an array of struct series, which owns them. recordings, of notes, may be NULL. */
GPtrArray *runs_find(const struct model *model, const GPtrArray *recordings);

#endif
