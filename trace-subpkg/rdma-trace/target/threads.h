/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a target's threads are doing, from /proc. */
#ifndef RDMA_TRACE_TARGET_THREADS_H
#define RDMA_TRACE_TARGET_THREADS_H

#include "capture.h"

/* The CPU time of each thread, in nanoseconds, by its id. */
GHashTable *threads_read(const struct target *target);
/* Adds an event for each thread. Returns the CPU time that they used in between. */
int64_t threads_add(const struct target *target, GHashTable *before, GHashTable *after,
		    FILE *capture);

#endif
