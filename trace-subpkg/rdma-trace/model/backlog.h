/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Where a recording begins in mid-run, or has lost events, a queue may hold requests
 * that the trace lacks. Their completions would be taken for those of later requests
 * with the same wr_id. So the queue is in doubt, and gives no latency, until it is
 * reset or a completion can belong to one request only.
 */
#ifndef RDMA_TRACE_MODEL_BACKLOG_H
#define RDMA_TRACE_MODEL_BACKLOG_H

#include "catalogue/event.h"

struct queue;
struct request;

struct backlog {
	/* From this time on, every pending request is in the trace; 0 if there is no such time. */
	int64_t known_since;
	/* All pending requests were known at some time, so the peak depth is valid. */
	bool was_known;
	struct doubt *doubt;
	/* The times of the posts whose ends are not known, in order; or NULL. */
	GArray *unmatched_spans;
};

/* The event shows that the queue was empty. */
void backlog_note_empty(struct queue *queue, const struct event *event);
/* Before the request joins the queue. */
void backlog_note_post(struct queue *queue, struct request *request);
/* Before a successful completion ends the request at this index. Adds its latency, if known. */
void backlog_note_success(struct queue *queue, uint32_t index, const struct event *completion);
/* Ends the doubt. Call it when the queue is emptied. */
void backlog_settle(struct queue *queue);
void backlog_clear(struct backlog *backlog);

/* Whether the queue is in doubt, and uses a wr_id more than once. */
bool backlog_is_ambiguous(const struct backlog *backlog);
/* Of a finished model: whether a request that was posted then was matched with its own end. */
bool backlog_knows_end(const struct backlog *backlog, int64_t posted);

#endif
