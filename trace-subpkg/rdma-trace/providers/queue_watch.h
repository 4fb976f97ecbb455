/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What queues.c has seen of each queue, for queue_events.c. */
#ifndef RDMA_TRACE_PROVIDERS_QUEUE_WATCH_H
#define RDMA_TRACE_PROVIDERS_QUEUE_WATCH_H

#include "direct.h"
#include "queues.h"

struct side {
	queue_read *read;
	struct queue_look first, last;
	int32_t most;
	bool moved;
};

struct watched {
	const struct live_queue *queue;
	const struct queue_reader *reader;
	/* A QP's sends and receives. The others have only the first. */
	struct side sides[2];
	bool is_unread;
	/* A CQ's: verbs have posted a request to one of its QPs. */
	bool has_requests;
	/* A QP's completions of sends that lie in its CQ, if the reader can count them. */
	int32_t unpolled;
};

struct queue_watch {
	const struct target *target;
	const struct live_objects *objects;
	struct watched *all;
	GHashTable *by_id;
	/* queues_look_again() was the only look. */
	bool is_single;
};

static inline struct watched *watched(const struct queue_watch *watch, int64_t id)
{
	return g_hash_table_lookup(watch->by_id, &id);
}

/* It was read, and so were its CQs. */
bool is_known(const struct queue_watch *watch, const struct watched *w);

#endif
