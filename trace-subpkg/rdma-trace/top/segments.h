/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The System V segments that hold counters. */
#ifndef RDMA_TRACE_TOP_SEGMENTS_H
#define RDMA_TRACE_TOP_SEGMENTS_H

#include <sys/types.h>

#include <glib.h>

struct segment {
	/* Of the process that made it, which may have ended. */
	pid_t pid;
	const void *memory;
	size_t size;
};

/* Of struct segment, each mapped until the array is freed. pid 0 means every process. */
GArray *segments_map(pid_t pid, GError **error);

#endif
