/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The subprocess that takes the stacks of a target's threads: several times, or once from a core. */
#ifndef RDMA_TRACE_STACKS_SAMPLER_H
#define RDMA_TRACE_STACKS_SAMPLER_H

#include <stdio.h>

#include "names.h"

/*
 * A result: a thread; how many of its innermost frames have changed since its last sample; the
 * modules that are new, as fingerprint, start, end and path; and its places, as module and offset,
 * innermost first. With no places it has not run since, or else these are its Python calls.
 */
#define SAMPLE_TYPE "(iua(tttay)a(ut)" CALLS_TYPE ")"

struct sampling {
	const struct target *target;
	int64_t pause_us;
	bool may_stop;
};

/* data is a struct sampling. */
void sample_stacks(FILE *results, void *data);

#endif
