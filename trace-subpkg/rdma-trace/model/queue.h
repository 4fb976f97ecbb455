/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A work queue: the requests posted to it, and which of them a completion ends. */
#ifndef RDMA_TRACE_MODEL_QUEUE_H
#define RDMA_TRACE_MODEL_QUEUE_H

#include "catalogue/fields.h"
#include "backlog.h"
#include "latency.h"

struct model;
struct object;

enum direction {
	SEND,
	RECV,
};

struct request {
	const struct event *post;
	uint64_t wr_id;
	int64_t length;
	/* How many messages its connection had sent, or receives it had posted, before. */
	uint64_t ordinal;
	/* An enum ibv_wr_opcode; absent for a receive. */
	int32_t opcode;
	/* It asks for a completion, as every receive does. */
	bool signalled;
	/* Completions of later requests that came first. */
	uint8_t overtaken;
	/* In a queue that is in doubt: the posts since the last that may have had its wr_id. */
	uint16_t distance;
};

/* A post that was refused and has not been accepted since, and the queue at that moment. */
struct refusal {
	const struct event *event, *oldest;
	uint64_t depth, signalled;
};

/* Chains that were accepted in part, and then posted again from their first request. */
struct restarts {
	/* That request's post, until the next post or refusal. */
	const struct event *head;
	/* The last post or refusal that repeated one. */
	const struct event *repeat;
	uint64_t count;
};

enum refusal_reason {
	REFUSED_OTHERWISE,
	REFUSED_SGE,
	REFUSED_INLINE,
	REFUSED_FULL,
};

struct queue {
	/* A QP, SRQ or WQ. */
	struct object *owner;
	enum direction direction;
	/* Its size, or 0 if that is not known. */
	int64_t capacity;
	/* Its first post is in the trace. */
	bool from_start;
	/* An SRQ, which many QPs take from, or a queue of EFA's SRD: any request may complete next. */
	bool unordered;

	/* The pending requests are ring[(first + i) % size], for i below depth. */
	struct request *ring;
	uint32_t size, first, depth;
	/* Completions that were written before their posts. */
	GQueue early;
	struct refusal refusal;
	struct restarts restarts;
	struct backlog backlog;

	uint64_t posted, posted_bytes, unsignalled, refused, retried;
	/* The most that were posted and not known to be complete. It may pass the capacity. */
	uint64_t peak_depth;
	/* Requests whose completion never came, though later ones did. */
	uint64_t skipped;
	/* Of signalled requests. No event tells when an unsignalled one was done. */
	struct latency latency;
	/* Upper bounds for all requests: each was done by the next completion. */
	struct {
		int64_t longest;
		double total;
	} waits;
};

static inline struct request *queue_at(const struct queue *queue, uint32_t index)
{
	return &queue->ring[(queue->first + index) & (queue->size - 1)];
}

/* What a queue of unknown size is taken to hold. */
#define LIKELY_CAPACITY 32768

static inline int64_t queue_likely_capacity(const struct queue *queue)
{
	return queue->capacity > 0 ? queue->capacity : LIKELY_CAPACITY;
}

/* Keeps request->post. Returns the completion that was waiting for it, to drop, or NULL. */
const struct event *queue_post(struct model *model, struct queue *queue, struct request *request);
void queue_refuse(struct queue *queue, const struct event *event);
/* What one request may have, or RDMA_ABSENT. */
int64_t queue_max_sge(const struct queue *queue);
int64_t queue_max_inline(const struct queue *queue);
/* Why the post in queue->refusal was refused. */
enum refusal_reason queue_refusal_reason(const struct queue *queue);
/* The index of the first request with this wr_id, or -1. */
int64_t queue_find(const struct queue *queue, uint64_t wr_id, bool only_signalled);
/* Ends a request with a successful completion, and with it the unsignalled ones before. */
void queue_succeed(struct model *model, struct queue *queue, uint32_t index,
		   const struct event *completion);
/* Takes a request out, without judging it. completion may be NULL. */
void queue_remove(struct model *model, struct queue *queue, uint32_t index,
		  const struct event *completion);
void queue_await_post(struct queue *queue, const struct event *completion);
/* Removes every request, and keeps the figures. */
void queue_empty(struct model *model, struct queue *queue);
void queue_clear(struct queue *queue);

#endif
