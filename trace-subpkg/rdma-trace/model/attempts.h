/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which runs of a job's ranks belong together, when the job or some of them were restarted. */
#ifndef RDMA_TRACE_MODEL_ATTEMPTS_H
#define RDMA_TRACE_MODEL_ATTEMPTS_H

#include "model.h"

/* One start of one rank, or of a command that is no rank. */
struct run {
	/* Absent if it is no rank. */
	int32_t rank;
	/* From 1, as `record` numbered its folder; and the restarts that the launcher counted. */
	int32_t number, restarts;
	/* From 1. attempts_number() sets it. */
	int32_t attempt;
	/* Interned. */
	const char *host;
	/* By the date on that host. */
	int64_t start, end;
	/* May be empty. */
	GPtrArray *processes;
};

/* Takes all the runs of one job, and leaves them in the order of attempt and rank. */
void attempts_number(GPtrArray *runs);
/* Whether they are of different attempts at one job, and one had ended before the other began. */
bool attempts_apart(const struct process *a, const struct process *b);

#endif
