/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Who waits for whom. Recordings and dumps add the edges. */
#ifndef RDMA_TRACE_MODEL_WAIT_GRAPH_H
#define RDMA_TRACE_MODEL_WAIT_GRAPH_H

#include "model.h"

/*
 * A program may leave its last request unpolled, and a recording may end in any
 * call. So a hang must last to count: briefly if its cause is sure, else long.
 */
#define SHORT_WAIT (100 * MILLISECOND)
#define LONG_WAIT (900 * MILLISECOND)

enum wait_evidence {
	/* When the recording ended, the waiter had a request that the target had not finished. */
	WAIT_OUTSTANDING = 1 << 0,
	/* That was a message, and the target had long left it unpolled, or without a receive. */
	WAIT_UNPOLLED = 1 << 1,
	WAIT_NOT_READY = 1 << 2,
	/* In a dump a message did not leave: the target had no receives, or had used up all. */
	WAIT_NO_RECEIVES = 1 << 3,
	WAIT_RECEIVES_USED = 1 << 4,
	/* In a dump the waiter was connected to the target, and had nothing to do. */
	WAIT_IDLE = 1 << 5,
	/* When the recording ended, and in a dump, the waiter had asked for a message: see on_demand.h. */
	WAIT_ASKED = 1 << 6,
	WAIT_ASKS = 1 << 7,
	/* In a dump the waiter's stack showed a wait for other ranks, and the target's did not. */
	WAIT_IN_CALL = 1 << 8,
	/* The waiter had receives posted for a message that the target, being gone, could not send. */
	WAIT_ABANDONED = 1 << 9,

	WAITS_RECORDED =
		WAIT_OUTSTANDING | WAIT_UNPOLLED | WAIT_NOT_READY | WAIT_ASKED | WAIT_ABANDONED,
	WAITS_STUCK = WAIT_NO_RECEIVES | WAIT_RECEIVES_USED,
	/* The waiter needs something of the target's that is not in any queue yet. */
	WAITS_FOR_WORK = WAIT_ASKS | WAIT_IN_CALL,
	WAITS_DUMPED = WAITS_STUCK | WAIT_IDLE | WAITS_FOR_WORK,
	/* These prove that the waiter cannot go on. */
	WAITS_BLOCKING = WAIT_UNPOLLED | WAIT_NOT_READY | WAITS_STUCK | WAIT_ASKED | WAIT_ASKS,
};

struct wait {
	struct process *waiter, *target;
	enum wait_evidence evidence;
	/* By the waiter's clock; 0 if it is not known. */
	int64_t since;
	/* The waiter's end of the connection; NULL for WAIT_IN_CALL. */
	const struct connection *sender;
	/* For WAIT_ABANDONED, the target's end: a datagram QP has no `peer`. */
	const struct connection *other_end;
};

/* A graph is an array of these, by the process's index. */
struct wait_node {
	/* Of struct wait: the waits for this process, and all their evidence together. */
	GPtrArray *waits;
	unsigned int evidence;
	/* Its own first blocking wait for another process, or NULL. */
	const struct wait *blocked;
	/* It has asked for a message of a process that is not in the traces. */
	bool asks_stranger;
	/* The process that is blamed for its state: itself, another, or NULL. */
	const struct process *root;
	/* The last walk of the graph that came here. */
	uint64_t walk;
};

struct wait_node *wait_graph_new(const struct model *model);
void wait_graph_free(struct wait_node *graph, const struct model *model);
/* The sender's process waits for the process of the sender's peer. */
void wait_add(struct wait_node *graph, const struct connection *sender, enum wait_evidence evidence,
	      int64_t since);
void wait_insert(struct wait_node *graph, struct wait wait);
/* The first wait for this node that has any of the evidence, or NULL. */
const struct wait *first_wait(const struct wait_node *node, unsigned int evidence);
/* The processes, from this one on, if their blocking waits lead back to it. Otherwise NULL. */
GPtrArray *wait_circle(struct wait_node *graph, struct process *start);

/* wait is NULL for a rank that is offered because it is in the root's job. */
typedef bool victim_test(const void *context, const struct process *other, const struct wait *wait);
/* The processes that wait for the root on this evidence, and pass the test. */
GPtrArray *wait_victims(struct wait_node *graph, struct process *root, unsigned int evidence,
			victim_test *test, const void *context);
/* Takes out the victims that have a root already: each is listed under its first only. */
void wait_blame(struct wait_node *graph, const struct process *root, GPtrArray *victims);

static inline struct process *owner_of(const struct connection *connection)
{
	return connection->qp->object.process;
}

#endif
