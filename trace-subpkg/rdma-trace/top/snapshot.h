/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A process's queues and counters at one moment, on their way from its subprocess to top. */
#ifndef RDMA_TRACE_TOP_SNAPSHOT_H
#define RDMA_TRACE_TOP_SNAPSHOT_H

#include <trace-subpkg/abi/counters.h>

#include "providers/queues.h"

/* A QP or CQ, read with no help from its process. */
struct seen_queue {
	enum slot_kind kind;
	int64_t id;
	/* The QP's number, or the CQ's handle. */
	uint32_t number;
	char dev[64];
	/* A CQ's. */
	uint32_t size;
	/* A QP's. */
	struct qp_setup setup;

	struct qp_depths depths;
};

/* The segments of the counters follow the queues. */
struct snapshot {
	int64_t taken_us;
	/* If false, the counters are what an earlier tool left. */
	bool is_counting;
	/* The process has no library of ours, so its QPs were searched for, and have no peers. */
	bool is_searched;
	uint32_t count;
	struct seen_queue queues[];
};

/* In the subprocess. */
void snapshot_write(const struct target *target, FILE *to);
/* NULL if the answer holds none. It points into the answer, as do the counters. */
const struct snapshot *snapshot_from(GBytes *answer, const char **counters, size_t *size);

#endif
