/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Who waits for whom among dumped processes. */
#ifndef RDMA_TRACE_HANG_H
#define RDMA_TRACE_HANG_H

#include "finding.h"
#include "inquiry.h"
#include "model/dumps.h"

struct hung {
	/* Of connections: its own that are stuck on a peer which does not take their messages. */
	GPtrArray *blocked;
	/* The others' that are stuck so on it. */
	GPtrArray *blocking;
	/* A CQ of its own in which messages lay across both looks, or NULL. */
	const struct cq *unpolled;
	/* Completions of any kind did. */
	bool has_waiting;
	/* The finding that accounts for it. */
	struct finding *root;
};

struct hang {
	/* By a process's index. */
	struct hung *of;
	guint count;
};

void hang_find(const struct inquiry *q, struct hang *hang);
void hang_clear(struct hang *hang);

/* Its queues, if sends were in them at both looks and none finished. Otherwise NULL. */
const struct rdma_core_dump_qp_queues *stuck_sends(const struct connection *sender);
/* Whether the peer of a stuck sender had no receive for its message at any look. */
bool peer_lacks_receive(const struct connection *sender);
/* The processes, from this one on, if its waits lead back to it. Otherwise NULL. */
GPtrArray *hang_circle(const struct hang *hang, struct process *process);
/* The dumped processes that it is connected to, in which nothing moved or lay waiting. */
GPtrArray *idle_peers(const struct inquiry *q, const struct hang *hang,
		      const struct process *process);
/* Adds all that wait for the culprit, through others too, to the finding. */
void hang_blame(const struct inquiry *q, struct hang *hang, struct process *culprit,
		struct finding *finding);

static inline struct process *process_of(const struct connection *connection)
{
	return connection->qp->object.process;
}

#endif
