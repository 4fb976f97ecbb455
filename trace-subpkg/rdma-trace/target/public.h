/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the public structures of verbs.h in a process that has no trace library of ours. */
#ifndef RDMA_TRACE_TARGET_PUBLIC_H
#define RDMA_TRACE_TARGET_PUBLIC_H

#include "kernel.h"
#include "objects.h"

/*
 * Lists its QPs, and their CQs and SRQs. Freed memory may still look like a QP, so only those are
 * taken that the view has too, if there is a whole one. False if the search was cut short.
 */
bool public_objects_find(const struct target *target, const struct kernel_view *view,
			 struct live_objects *objects);
/* Takes out the QPs that are gone, and returns how many. */
unsigned int public_objects_check(const struct target *target, struct live_objects *objects);
/* For a subprocess that serves one target, with or without our library. NULL if it has no objects. */
const struct live_objects *any_objects_now(const struct target *target);

/* public_events.c. As live_* events. The ports of a running process come from sysfs. */
void public_objects_add(const struct target *target, const struct live_objects *objects,
			FILE *capture);
/* The id of what lies at an address. It is the same in each dump of the process. */
int64_t public_id(const struct target *target, uintptr_t address);

#endif
