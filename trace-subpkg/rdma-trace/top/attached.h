/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The processes in which top has switched the counters on. */
#ifndef RDMA_TRACE_TOP_ATTACHED_H
#define RDMA_TRACE_TOP_ATTACHED_H

#include "system/selection.h"

struct attached {
	/* struct holder, or NULL for a process that cannot be attached to, by pid. */
	GHashTable *holders;
	/* Of GBytes, which the segments point into. */
	GPtrArray *copies;
	int64_t searched_us;
	/* Those that are attached to, and have called no verb since. */
	unsigned int silent;
};

/*
 * Adds to segments a copy of the counters of each chosen process that is not in it yet.
 * pid 0 means every process. Says why a process cannot be attached to.
 */
void attached_add_segments(struct attached *attached, GArray *segments, pid_t pid,
			   const struct selection *selection, bool quiet);
void attached_clear(struct attached *attached);

#endif
