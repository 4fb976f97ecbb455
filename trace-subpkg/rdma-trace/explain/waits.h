/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How each recorded process left. */
#ifndef RDMA_TRACE_EXPLAIN_WAITS_H
#define RDMA_TRACE_EXPLAIN_WAITS_H

#include "model/lifetime.h"
#include "trouble.h"

enum ending {
	/* It closed its QPs or devices, or exited with 0. */
	FINISHED,
	/* It lived on, or was ended from outside along with the rest. */
	CUT_OFF,
	/* It exited with an error, aborted, or left before the rest. A victim may do so too. */
	GAVE_UP,
	/* Any other signal ended it. */
	CRASHED,
};

struct outcome {
	enum ending ending;
	/* One of its requests failed. */
	bool saw_error;
	/* The first fault that another check found in it. */
	struct finding *fault;
	/* The finding that blames it for the waits of others. */
	struct finding *verdict;
	/* How many ranks of its job gave up without an error. 0 if it finished. */
	size_t ranks_that_gave_up;
};

static inline struct outcome *outcome_of(const struct wait_trouble *t,
					 const struct process *process)
{
	return &t->outcomes[process->index];
}

#endif
