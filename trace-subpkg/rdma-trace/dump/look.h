/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The subprocess of a dump: two looks at a process, with a pause between them, or one at a core. */
#ifndef RDMA_TRACE_DUMP_LOOK_H
#define RDMA_TRACE_DUMP_LOOK_H

#include "target/kernel.h"

#define SEARCH_WAS_CUT "some QPs, as its memory is too large to search"

struct look {
	struct target target;
	int64_t pause_us;
	/* Leaves out a process that has no RDMA object of its own. */
	bool only_if_used;
	/* For a process whose memory has blocked a reader. */
	bool skips_memory;
	bool may_stop;
	/* From before the first look, or NULL. */
	const struct kernel_view *view;
};

/*
 * data is a struct look. The results are the sampler's as one value of the type "ay", and then
 * a capture, which has rdma_core_dump:process last.
 */
void look_twice(FILE *results, void *data);

#endif
