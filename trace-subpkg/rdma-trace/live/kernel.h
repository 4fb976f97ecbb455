/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the kernel knows of a target's RDMA objects, through netlink. */
#ifndef RDMA_TRACE_LIVE_KERNEL_H
#define RDMA_TRACE_LIVE_KERNEL_H

#include "objects.h"

/*
 * The kernel names the thread that made an object, and none once that has ended. So a QP is
 * the target's if its thread is a key of threads, or if objects, which may be NULL, has it.
 * Returns how many objects it added, or -1 if the kernel does not tell.
 */
int kernel_objects_add(const struct target *target, GHashTable *threads,
		       const struct live_objects *objects, FILE *sheet);

#endif
