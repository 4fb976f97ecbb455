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
	/* A signal ended it only after it had long waited. */
	bool by_watchdog;
	/* The first fault that another check found in it. */
	struct finding *fault;
	/* The finding that blames it for the waits of others. */
	struct finding *verdict;
	/* How many ranks of its job gave up without an error. 0 if it finished. */
	size_t ranks_that_gave_up;
	/* How many did not finish, and fell still. */
	size_t ranks_left_waiting;
};

static inline struct outcome *outcome_of(const struct wait_trouble *t,
					 const struct process *process)
{
	return &t->outcomes[process->index];
}

/* Adds the waits that WAIT_ABANDONED stands for: see abandoned.c. */
void add_abandoned_waits(const struct wait_trouble *t);
/* Makes the finding, which is new or a fault of the process, the cause of the victims' waits. */
struct finding *blame_process(struct wait_trouble *t, struct finding *finding, GPtrArray *victims);

#endif
