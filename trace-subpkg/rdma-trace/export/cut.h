/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The part of a trace that goes into the timeline: a range of time, and some ranks. */
#ifndef RDMA_TRACE_EXPORT_CUT_H
#define RDMA_TRACE_EXPORT_CUT_H

#include "model/model.h"

struct cut {
	/* From the first event. */
	int64_t begin, end;
	/* The chosen processes, by their host's index and their pid. NULL for all. */
	GHashTable *processes;
};

/* These take the options' texts, or NULL, and say what is wrong with them. */
bool cut_times(struct cut *cut, const char *begin, const char *end);
/* It reads the traces, since on a relay the ranks are the last thing in them. */
bool cut_ranks(struct cut *cut, const char *ranks, char **paths);
void cut_clear(struct cut *cut);

bool cut_has(const struct cut *cut, const struct process *process);

#endif
