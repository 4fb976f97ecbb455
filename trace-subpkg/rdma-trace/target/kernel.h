/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the kernel knows of the RDMA objects in a network namespace, and whose they are. */
#ifndef RDMA_TRACE_TARGET_KERNEL_H
#define RDMA_TRACE_TARGET_KERNEL_H

#include "capture.h"

struct kernel_view {
	/* The results of netlink_list(), and its objects by their thread and by their QP. */
	GBytes *messages;
	GHashTable *by_thread, *by_qp;
	/* What it lacks, and why. */
	GPtrArray *missing;
	/* The kernel has RDMA devices, but did not list all their objects. */
	bool is_cut;
};

/* Takes over messages. whole is false if the list was not done in time. */
void kernel_view_init(struct kernel_view *view, GBytes *messages, bool whole);
void kernel_view_clear(struct kernel_view *view);

/*
 * Adds the objects of the process whose events are in own, and returns how many. The kernel
 * names the thread that made an object, and none once that has ended. So a QP is the
 * process's too if it is among its live objects.
 */
unsigned int kernel_objects_add(const struct kernel_view *view, GBytes *own, FILE *capture);

#endif
