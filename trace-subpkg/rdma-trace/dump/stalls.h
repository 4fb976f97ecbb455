/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* dump --when-stalled: watches the queues of processes, and only reads. */
#ifndef RDMA_TRACE_DUMP_STALLS_H
#define RDMA_TRACE_DUMP_STALLS_H

#include "system/selection.h"

/* What the dump of a job that seems to have stalled can give, besides an exit status. */
#define STALL_IS_IDLE 100
#define STALL_HAS_MOVED 101

/*
 * Waits until a job, or a process that is in none, has moved and then stood still for so long. Then
 * it calls dump() in a child, with their pids, and returns its exit status. pids is NULL for all.
 */
int await_stall(double seconds, const GArray *pids, const struct selection *selection,
		int (*dump)(const GArray *pids));

#endif
