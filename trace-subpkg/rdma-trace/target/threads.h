/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a target's threads are doing, from /proc. */
#ifndef RDMA_TRACE_TARGET_THREADS_H
#define RDMA_TRACE_TARGET_THREADS_H

#include "capture.h"

/* Adds an event for each thread in after. Returns the CPU time that they used since before. */
int64_t threads_add(const struct target *target, const GArray *before, const GArray *after,
		    FILE *capture);

#endif
