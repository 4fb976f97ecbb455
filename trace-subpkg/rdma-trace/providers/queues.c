// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <trace-subpkg/abi/stack.h>

#include "queue_watch.h"

#include <infiniband/verbs.h>

#include <trace_config.h>

#include "provider.h"

#define TRIES 3

const struct queue_reader *reader_of(const struct live_queue *queue)
{
	return queue->is_direct ? &direct_queues : provider_named(queue->device->provider)->queues;
}

static bool try_side(const struct queue_watch *watch, const struct watched *w, struct side *side,
		     bool details)
{
	side->last = (struct queue_look){ .unfinished = RDMA_ABSENT,
					  .opcode = RDMA_ABSENT,
					  .length = RDMA_ABSENT,
					  .last_opcode = RDMA_ABSENT,
					  .room = RDMA_ABSENT,
					  .target = DIRECT_NO_TARGET,
					  .failed = RDMA_ABSENT };
	if (!side->read(watch->target, w->queue, details, &side->last))
		return false;
	side->most = MAX(side->most, side->last.count);
	return true;
}

/* Indices that are read while they change may not fit together. */
static bool read_side(const struct queue_watch *watch, const struct watched *w, struct side *side,
		      bool details)
{
	for (int i = 0; i < TRIES; i++)
		if (try_side(watch, w, side, details))
			return true;
	return false;
}

static bool is_direct(const struct queue_watch *watch, int64_t id)
{
	return watched(watch, id) && watched(watch, id)->queue->is_direct;
}

struct queue_watch *queues_watch_once(const struct target *target,
				      const struct live_objects *objects)
{
	struct queue_watch *watch = g_new(struct queue_watch, 1);

	*watch =
		(struct queue_watch){ target, objects, g_new0(struct watched, objects->queues->len),
				      g_hash_table_new(g_int64_hash, g_int64_equal), true };
	for (guint i = 0; i < objects->queues->len; i++) {
		const struct live_queue *queue =
			&g_array_index(objects->queues, struct live_queue, i);
		const struct queue_reader *reader = reader_of(queue);
		struct watched *w = &watch->all[i];

		*w = (struct watched){ queue, reader };
		g_hash_table_insert(watch->by_id, (void *)&queue->id, w);
		if (reader)
			w->sides[0].read = queue->kind == LIVE_QP ? reader->sends :
					   queue->kind == LIVE_CQ ? reader->cq :
								    reader->srq;
		if (reader && queue->kind == LIVE_QP && !queue->srq && queue->recv_cq)
			w->sides[1].read = reader->receives;
		/* What a program polls without verbs stays outstanding for them. CQs come first. */
		w->is_unread = !w->sides[0].read ||
			       (!queue->is_direct && (is_direct(watch, queue->send_cq) ||
						      is_direct(watch, queue->recv_cq)));
	}
	return watch;
}

void queues_free(struct queue_watch *watch)
{
	g_hash_table_unref(watch->by_id);
	g_free(watch->all);
	g_free(watch);
}

struct queue_watch *queues_watch(const struct target *target, const struct live_objects *objects)
{
	struct queue_watch *watch = queues_watch_once(target, objects);

	watch->is_single = false;
	direct_refresh(target, objects, NULL);
	for (guint i = 0; i < objects->queues->len; i++) {
		struct watched *w = &watch->all[i];

		for (struct side *side = w->sides; side < w->sides + 2 && side->read; side++) {
			w->is_unread |= !read_side(watch, w, side, w->queue->kind == LIVE_CQ);
			side->first = side->last;
		}
	}
	return watch;
}

static void look(struct queue_watch *watch, bool is_last)
{
	direct_refresh(watch->target, watch->objects, NULL);
	/* CQs come first in the list, and are read last: a send that has just finished is in one. */
	for (guint i = watch->objects->queues->len; i--;) {
		struct watched *w = &watch->all[i];

		for (struct side *side = w->sides; side < w->sides + 2; side++) {
			if (w->is_unread || !side->read || (side->moved && !is_last))
				continue;
			/* No send can be stuck in a queue that was empty. */
			if (!is_last && side == w->sides && w->queue->kind == LIVE_QP &&
			    !side->first.count)
				continue;
			w->is_unread = !read_side(watch, w, side, is_last);
			side->moved |= side->last.mark != side->first.mark;
		}
	}
}

void queues_sample(struct queue_watch *watch)
{
	look(watch, false);
}

static void note_requests(struct watched *cq, const struct watched *qp, const struct side *side)
{
	if (cq && (qp->is_unread || qp->queue->srq || side->last.count || side->last.mark))
		cq->has_requests = true;
}

/*
 * A library that is not ours may not show that a program has taken over its rings. But then the
 * device completes requests that verbs never posted.
 */
static void find_bypassed_cqs(struct queue_watch *watch)
{
	guint count = watch->objects->queues->len;

	for (guint i = 0; i < count; i++) {
		struct watched *w = &watch->all[i];

		note_requests(watched(watch, w->queue->send_cq), w, &w->sides[0]);
		note_requests(watched(watch, w->queue->recv_cq), w, &w->sides[1]);
	}
	for (guint i = 0; i < count; i++) {
		struct watched *w = &watch->all[i];

		w->is_unread |= w->sides[0].last.is_untouched && !w->has_requests;
	}
}

void queues_look_again(struct queue_watch *watch)
{
	look(watch, true);
	find_bypassed_cqs(watch);
}

static bool is_read(const struct queue_watch *watch, int64_t id)
{
	return !id || (watched(watch, id) && !watched(watch, id)->is_unread);
}

bool is_known(const struct queue_watch *watch, const struct watched *w)
{
	return !w->is_unread && is_read(watch, w->queue->send_cq) &&
	       is_read(watch, w->queue->recv_cq);
}

static void count_unpolled(uint32_t qp_num, void *senders)
{
	struct watched *qp = g_hash_table_lookup(senders, GUINT_TO_POINTER(qp_num));

	if (qp)
		qp->unpolled++;
}

static void find_unpolled_sends(const struct queue_watch *watch)
{
	/* For each CQ that has any, its QPs by their numbers. */
	g_autoptr(GHashTable) cqs =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	GHashTable *senders;
	struct watched *cq;
	GHashTableIter all;

	for (guint i = 0; i < watch->objects->queues->len; i++) {
		struct watched *w = &watch->all[i];

		cq = watched(watch, w->queue->send_cq);
		if (!cq || cq->is_unread || !cq->reader->unpolled_sends ||
		    cq->sides[0].last.count == cq->sides[0].last.received)
			continue;
		if (!g_hash_table_contains(cqs, cq))
			g_hash_table_insert(cqs, cq, g_hash_table_new(NULL, NULL));
		g_hash_table_insert(g_hash_table_lookup(cqs, cq),
				    GUINT_TO_POINTER(w->queue->qp_num), w);
	}
	g_hash_table_iter_init(&all, cqs);
	while (g_hash_table_iter_next(&all, (void **)&cq, (void **)&senders))
		cq->is_unread = !cq->reader->unpolled_sends(watch->target, cq->queue,
							    count_unpolled, senders);
}

static struct qp_depths depths_of(const struct queue_watch *watch, const struct watched *w)
{
	const struct queue_look *sends = &w->sides[0].last;

	if (!is_known(watch, w))
		return (struct qp_depths){ RDMA_ABSENT, RDMA_ABSENT, RDMA_ABSENT,
					   .bypasses_verbs = w->reader,
					   .target = DIRECT_NO_TARGET };
	return (struct qp_depths){
		.sends = (int32_t)MIN((int64_t)sends->count + w->unpolled, INT32_MAX),
		.awaited = w->unpolled ? MAX(sends->unfinished, w->unpolled) : sends->unfinished,
		.receives = w->sides[1].read ? w->sides[1].last.count : RDMA_ABSENT,
		/* A completion does not say how many unsignaled sends it stands for. */
		.sends_are_exact = !w->unpolled && !(w->queue->is_direct && sends->unfinished < 0),
		.mark = sends->mark ^ (uint64_t)w->unpolled << 32,
		.bypasses_verbs = w->queue->is_direct,
		.is_sampled = w->queue->is_direct,
		.requests = sends->requests,
		.bytes = sends->bytes,
		.target = sends->target,
	};
}

struct qp_depths *queues_measure(const struct target *target, const struct live_objects *objects)
{
	struct qp_depths *depths = g_new(struct qp_depths, objects->queues->len);
	struct queue_watch *watch = queues_watch_once(target, objects);

	queues_look_again(watch);
	find_unpolled_sends(watch);
	for (guint i = 0; i < objects->queues->len; i++)
		depths[i] = depths_of(watch, &watch->all[i]);
	queues_free(watch);
	return depths;
}

bool queues_digest(const struct target *target, const struct live_objects *objects,
		   uint64_t *digest)
{
	struct queue_watch *watch = queues_watch_once(target, objects);
	bool any = false;

	*digest = 0;
	direct_refresh(target, objects, NULL);
	for (guint i = 0; i < objects->queues->len; i++) {
		struct watched *w = &watch->all[i];

		/* A receive leaves its queue by way of a CQ. */
		if (w->is_unread || w->queue->kind == LIVE_SRQ ||
		    !read_side(watch, w, w->sides, false))
			continue;
		*digest = digest_add(*digest, w->sides->last.mark);
		any = true;
	}
	queues_free(watch);
	return any;
}
