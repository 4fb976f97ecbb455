// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "queues.h"

#include <infiniband/verbs.h>

#include <trace_config.h>

#include "catalogue/catalogue.h"
#include "provider.h"
#include "queue_reader.h"

struct side {
	bool (*read)(const struct target *target, uintptr_t address, bool details,
		     struct queue_look *to);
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
};

/* The providers' structures are private, so only those of this build's release are known. */
static const struct queue_reader *reader_of(const struct live_device *device)
{
	if (!g_str_equal(device->rdma_core_version, RDMA_TRACE_UPSTREAM))
		return NULL;
	return provider_named(device->provider)->queues;
}

static bool read_side(const struct queue_watch *watch, const struct watched *w, struct side *side,
		      bool details)
{
	side->last = (struct queue_look){ .unfinished = RDMA_ABSENT,
					  .opcode = RDMA_ABSENT,
					  .length = RDMA_ABSENT,
					  .last_opcode = RDMA_ABSENT,
					  .failed = RDMA_ABSENT };
	if (!side->read(watch->target, w->queue->address, details, &side->last))
		return false;
	side->most = MAX(side->most, side->last.count);
	return true;
}

static struct queue_watch *watch_new(const struct target *target,
				     const struct live_objects *objects)
{
	struct queue_watch *watch = g_new(struct queue_watch, 1);

	*watch =
		(struct queue_watch){ target, objects, g_new0(struct watched, objects->queues->len),
				      g_hash_table_new(g_int64_hash, g_int64_equal) };
	for (guint i = 0; i < objects->queues->len; i++) {
		const struct live_queue *queue =
			&g_array_index(objects->queues, struct live_queue, i);
		const struct queue_reader *reader = reader_of(queue->device);
		struct watched *w = &watch->all[i];

		*w = (struct watched){ queue, reader };
		g_hash_table_insert(watch->by_id, (void *)&queue->id, w);
		if (reader)
			w->sides[0].read = queue->kind == LIVE_QP ? reader->sends :
					   queue->kind == LIVE_CQ ? reader->cq :
								    reader->srq;
		if (reader && queue->kind == LIVE_QP && !queue->srq && queue->recv_cq)
			w->sides[1].read = reader->receives;
		w->is_unread = !w->sides[0].read;
	}
	return watch;
}

static void watch_free(struct queue_watch *watch)
{
	g_hash_table_unref(watch->by_id);
	g_free(watch->all);
	g_free(watch);
}

static struct watched *watched(const struct queue_watch *watch, int64_t id)
{
	return g_hash_table_lookup(watch->by_id, &id);
}

struct queue_watch *queues_watch(const struct target *target, const struct live_objects *objects)
{
	struct queue_watch *watch = watch_new(target, objects);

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
			/* Indices that are read while they change may not fit together. */
			if (!read_side(watch, w, side, is_last))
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
	if (cq && (qp->is_unread || side->last.count || side->last.mark))
		cq->has_requests = true;
}

/*
 * efa does not note that a program has taken over its rings, as libfabric does. But then the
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

static bool is_known(const struct queue_watch *watch, const struct watched *w)
{
	return !w->is_unread && is_read(watch, w->queue->send_cq) &&
	       is_read(watch, w->queue->recv_cq);
}

static void add_qp(const struct queue_watch *watch, const struct watched *w, FILE *capture)
{
	const struct field *opcode = event_type_field(event_type(EV(post_send)), "opcode");
	const struct side *sends = &w->sides[0], *receives = &w->sides[1];
	const struct watched *cq = watched(watch, w->queue->send_cq);
	struct rdma_core_dump_qp_queues e = {
		.dev = w->queue->device->name,
		.qp = w->queue->id,
		.qp_num = w->queue->qp_num,
		.sends = sends->last.count,
		.unfinished = sends->last.unfinished,
		/* Sends posted after the first look are not stuck. */
		.sends_moved =
			(int16_t)(sends->moved || (!sends->first.count && sends->last.count)),
		.receives = receives->read ? receives->most : RDMA_ABSENT,
		.receives_moved = (int16_t)(receives->read ? receives->moved : RDMA_ABSENT),
		.wr_id = RDMA_ABSENT,
		.needs_receive = RDMA_ABSENT,
		.length = RDMA_ABSENT,
		.last_opcode = sends->last.last_opcode < 0 ?
				       NULL :
				       field_label(opcode, sends->last.last_opcode),
		.receive_length = receives->read ? receives->last.length : RDMA_ABSENT,
	};

	if (e.unfinished > 0 && !w->reader->unpolled_sends && (!cq || cq->sides[0].last.count))
		e.unfinished = RDMA_ABSENT;
	if (e.unfinished > 0 && sends->last.opcode != RDMA_ABSENT) {
		e.wr_id = (int64_t)sends->last.wr_id;
		e.opcode = field_label(opcode, sends->last.opcode);
		e.needs_receive = (int16_t)takes_a_receive(sends->last.opcode);
		e.length = sends->last.length;
	}
	capture_add(capture, EV_DUMP(qp_queues), &e);
}

static void add_queue(const struct queue_watch *watch, const struct watched *w, FILE *capture)
{
	const struct side *side = w->sides;
	const char *dev = w->queue->device->name;

	if (w->queue->kind == LIVE_QP)
		add_qp(watch, w, capture);
	else if (w->queue->kind == LIVE_SRQ)
		capture_add(capture, EV_DUMP(srq_queue),
			    &(struct rdma_core_dump_srq_queue){ dev, w->queue->id, side->most,
								(int16_t)side->moved });
	else
		capture_add(
			capture, EV_DUMP(cq_queue),
			&(struct rdma_core_dump_cq_queue){
				dev, w->queue->id, side->last.count,
				side->moved ? 0 : MIN(side->first.count, side->last.count),
				side->moved ? 0 : MIN(side->first.received, side->last.received),
				(int16_t)side->moved, side->last.failed });
}

static void say_why_unread(const struct watched *w, GPtrArray *missing)
{
	const struct live_device *device = w->queue->device;
	char *text;

	if (w->reader)
		text = g_strdup_printf("some queues on %s, which it drives without verbs",
				       device->name);
	else if (!TRACE_STANDALONE && g_str_equal(device->rdma_core_version, RDMA_TRACE_UPSTREAM))
		text = g_strdup_printf("the queues on %s, as those of %s cannot be read",
				       device->name, device->provider);
	else
		text = g_strdup_printf(
			"the queues on %s, as this rdma-trace was not built with its "
			"rdma-core",
			device->name);
	if (g_ptr_array_find_with_equal_func(missing, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(missing, text);
}

void queues_finish(struct queue_watch *watch, const struct live_objects *later, FILE *capture,
		   GPtrArray *missing)
{
	bool bypasses_verbs = false;

	for (guint i = 0; i < later->queues->len; i++) {
		const struct watched *w =
			watched(watch, g_array_index(later->queues, struct live_queue, i).id);

		if (!w)
			continue;
		/* A program that polls a CQ without verbs keeps its SRQs' indices itself too. */
		bypasses_verbs |= w->queue->kind == LIVE_CQ && w->is_unread && w->reader;
		if (!is_known(watch, w) || (w->queue->kind == LIVE_SRQ && bypasses_verbs))
			say_why_unread(w, missing);
		else
			add_queue(watch, w, capture);
	}
	watch_free(watch);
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
		cq->is_unread = !cq->reader->unpolled_sends(watch->target, cq->queue->address,
							    count_unpolled, senders);
}

static struct qp_depths depths_of(const struct queue_watch *watch, const struct watched *w)
{
	const struct queue_look *sends = &w->sides[0].last;

	if (!is_known(watch, w))
		return (struct qp_depths){ RDMA_ABSENT, RDMA_ABSENT, RDMA_ABSENT,
					   .bypasses_verbs = w->reader };
	return (struct qp_depths){
		.sends = (int32_t)MIN((int64_t)sends->count + w->unpolled, INT32_MAX),
		.awaited = w->unpolled ? MAX(sends->unfinished, w->unpolled) : sends->unfinished,
		.receives = w->sides[1].read ? w->sides[1].last.count : RDMA_ABSENT,
		/* A completion does not say how many unsignaled sends it stands for. */
		.sends_are_exact = !w->unpolled,
		.mark = sends->mark ^ (uint64_t)w->unpolled << 32,
	};
}

struct qp_depths *queues_measure(const struct target *target, const struct live_objects *objects)
{
	struct qp_depths *depths = g_new(struct qp_depths, objects->queues->len);
	struct queue_watch *watch = watch_new(target, objects);

	queues_look_again(watch);
	find_unpolled_sends(watch);
	for (guint i = 0; i < objects->queues->len; i++)
		depths[i] = depths_of(watch, &watch->all[i]);
	watch_free(watch);
	return depths;
}
