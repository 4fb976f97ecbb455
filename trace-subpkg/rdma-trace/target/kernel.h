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
	/* RDMA netlink does not answer. */
	bool is_absent;
};

/* Each number may be RDMA_ABSENT. The kernel names the thread that made it, while that lives. */
struct kernel_qp {
	int64_t thread, state, dest_qp_num, sq_psn, rq_psn;
};

/* Takes over messages. whole is false if the list was not done in time. */
void kernel_view_init(struct kernel_view *view, GBytes *messages, bool whole);
void kernel_view_clear(struct kernel_view *view);
static inline bool kernel_view_is_whole(const struct kernel_view *view)
{
	return view && !view->is_cut && !view->is_absent;
}
/* False if it is not listed, or there is no view. */
bool kernel_qp_find(const struct kernel_view *view, const char *device, uint32_t number,
		    struct kernel_qp *qp);
/* How many QPs the thread has made. RDMA_ABSENT stands for those that have ended. */
unsigned int kernel_qps_of(const struct kernel_view *view, int64_t thread);

/*
 * Adds the objects of the process whose events are in own, and returns how many. The kernel
 * names the thread that made an object, and none once that has ended. So a QP is the
 * process's too if it is among its live objects. earlier is the view before the first look.
 */
unsigned int kernel_objects_add(const struct kernel_view *view, const struct kernel_view *earlier,
				GBytes *own, FILE *capture);

#endif
