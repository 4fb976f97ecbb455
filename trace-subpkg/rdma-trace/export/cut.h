/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The part of a trace that goes into the timeline: a range of time, and some ranks. */
#ifndef RDMA_TRACE_EXPORT_CUT_H
#define RDMA_TRACE_EXPORT_CUT_H

#include "model/model.h"

struct cut {
	/* From the first event. */
	int64_t begin, end;
	/* NULL for all processes. */
	GArray *ranks;
};

/* Takes the options' texts, or NULL, and says what is wrong with them. Clear it even then. */
bool cut_parse(struct cut *cut, const char *ranks, const char *begin, const char *end);
void cut_clear(struct cut *cut);

bool cut_has(const struct cut *cut, const struct process *process);

static inline bool cut_overlaps(const struct cut *cut, int64_t begin, int64_t end)
{
	return end >= cut->begin && begin <= cut->end;
}

#endif
