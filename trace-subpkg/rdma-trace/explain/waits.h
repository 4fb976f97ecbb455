/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Who waits for whom at the end of the traces, and how each process left. */
#ifndef RDMA_TRACE_EXPLAIN_WAITS_H
#define RDMA_TRACE_EXPLAIN_WAITS_H

#include "model/fates.h"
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

struct standing {
	struct process *process;
	enum ending ending;
	/* One of its requests failed. */
	bool saw_error;
	/* The first fault that another check found in it. */
	struct finding *fault;
	/* The root cause of which it is the culprit or a victim, and that cause's process. */
	struct finding *root;
	const struct process *blamed;
};

struct waits {
	/* By the process's index. */
	struct standing *of;
	/* A job to the number of its processes that gave up, and saw no error. */
	GHashTable *quitters;
};

/* Fills in the inquiry's indexes of waits too. Comes after the checks for other faults. */
void waits_find(struct inquiry *q, struct waits *waits);
void waits_clear(struct waits *waits);
/* For g_ptr_array_sort() of processes: host by host, and by when each was last alive. */
int by_end(const void *left, const void *right);

static inline struct standing *standing_of(const struct trouble *t, const struct process *process)
{
	return &t->waits->of[process->index];
}

static inline struct process *owner_of(const struct connection *connection)
{
	return connection->qp->object.process;
}

/* Whether the peer's device has had a message of this connection for long, and nobody polled it. */
bool lies_unpolled(const struct inquiry *q, const struct connection *sender);

#endif
