/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The processes whose queues top reads, and in which it has switched the counters on. */
#ifndef RDMA_TRACE_TOP_ATTACHED_H
#define RDMA_TRACE_TOP_ATTACHED_H

#include "system/selection.h"
#include "target/kernel.h"

struct attached {
	/* struct watched_process by pid. */
	GHashTable *processes;
	int64_t searched_us;
	/* Those that have called no verb since, that refuse, and that did not answer in time. */
	unsigned int silent, refused, late;
	/* A process that has no library of ours, or 0. For those, the kernel is asked after each search. */
	pid_t searched;
	struct kernel_view view;
	int64_t viewed_us;
};

/*
 * Returns a snapshot (snapshot.h) of each chosen process that has none of the segments, as
 * GBytes by pid. pid 0 means every process. Says what cannot be had of a process, and why.
 */
GHashTable *attached_read(struct attached *attached, const GArray *segments, pid_t pid,
			  const struct selection *selection, bool quiet);
void attached_clear(struct attached *attached);

#endif
