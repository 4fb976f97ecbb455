// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a watch has seen, as the events of a dump. */
#include <netinet/in.h>

#include "catalogue/catalogue.h"
#include "provider.h"
#include "queue_watch.h"

/* One look shows no movement, and no lack of it. */
static int16_t movement(const struct queue_watch *watch, bool moved)
{
	return (int16_t)(watch->is_single ? RDMA_ABSENT : moved);
}

static void add_qp(const struct queue_watch *watch, const struct watched *w, FILE *capture)
{
	const struct field *opcode = event_type_field(event_type(EV(post_send)), "opcode");
	const struct side *sends = &w->sides[0], *receives = &w->sides[1];
	const struct watched *cq = watched(watch, w->queue->send_cq);
	char gid[INET6_ADDRSTRLEN];
	struct rdma_core_dump_qp_queues e = {
		.dev = w->queue->device->name,
		.qp = w->queue->id,
		.qp_num = w->queue->qp_num,
		.sends = sends->last.count,
		.unfinished = sends->last.unfinished,
		/* Sends posted after the first look are not stuck. */
		.sends_moved =
			movement(watch, sends->moved || (!sends->first.count && sends->last.count)),
		.receives = receives->read ? receives->most : RDMA_ABSENT,
		.receives_moved =
			(int16_t)(receives->read ? movement(watch, receives->moved) : RDMA_ABSENT),
		.wr_id = RDMA_ABSENT,
		.needs_receive = RDMA_ABSENT,
		.length = RDMA_ABSENT,
		.last_opcode = sends->last.last_opcode < 0 ?
				       NULL :
				       field_label(opcode, sends->last.last_opcode),
		.receive_length = receives->read ? receives->last.length : RDMA_ABSENT,
		.remote_qpn = sends->last.target.qp_num,
		.dlid = sends->last.target.lid,
		.dgid = direct_gid_text(&sends->last.target, gid),
		.receive_room = receives->read ? receives->last.room : RDMA_ABSENT,
	};

	/* Where a send stays until it is polled, its completion may lie in the CQ. */
	if (e.unfinished > 0 && !w->reader->unpolled_sends && !w->queue->is_direct &&
	    (!cq || cq->sides[0].last.count))
		e.unfinished = RDMA_ABSENT;
	if (e.unfinished > 0 && sends->last.opcode != RDMA_ABSENT) {
		e.wr_id = w->queue->is_direct ? RDMA_ABSENT : (int64_t)sends->last.wr_id;
		e.opcode = field_label(opcode, sends->last.opcode);
		e.needs_receive = (int16_t)takes_a_receive(sends->last.opcode);
		e.length = sends->last.length;
	}
	capture_add(capture, EV_DUMP(qp_queues), &e);
}

static int32_t at_both_looks(const struct queue_watch *watch, const struct side *side,
			     int32_t first, int32_t last)
{
	if (watch->is_single || last < 0)
		return RDMA_ABSENT;
	return side->moved ? 0 : MIN(first, last);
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
								movement(watch, side->moved) });
	else
		capture_add(capture, EV_DUMP(cq_queue),
			    &(struct rdma_core_dump_cq_queue){
				    dev, w->queue->id, side->last.count,
				    at_both_looks(watch, side, side->first.count, side->last.count),
				    at_both_looks(watch, side, side->first.received,
						  side->last.received),
				    movement(watch, side->moved), side->last.failed });
}

static char *why_unread(const struct queue_watch *watch, const struct watched *w)
{
	const struct live_device *device = w->queue->device;
	const struct watched *cq = watched(watch, w->queue->send_cq) ?: w;
	const char *hint = provider_named(device->provider)->direct_path_hint;

	if (!w->reader)
		return g_strdup_printf("the queues on %s, as those of %s cannot be read",
				       device->name, device->provider);
	if (hint && (cq->queue->is_direct || cq->sides[0].last.is_untouched))
		return g_strdup_printf(
			"what it posts and polls on %s, as it works without verbs (%s)",
			device->name, hint);
	if (w->queue->is_direct && !w->is_unread && w->queue->kind == LIVE_CQ)
		return g_strdup_printf("how far it has polled a CQ on %s, as %s", device->name,
				       direct_obstacle(w->queue));
	if (w->queue->is_direct)
		return g_strdup_printf("a queue on %s that it drives without verbs, as %s",
				       device->name, direct_obstacle(w->queue));
	return g_strdup_printf("some queues on %s, which %s", device->name,
			       watch->is_single ?
				       "are not in the core, or not understood" :
				       "it drives without verbs, or whose layout is not known");
}

static void add_once(GPtrArray *texts, char *text)
{
	if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(texts, text);
}

void queues_finish(struct queue_watch *watch, const struct live_objects *later, FILE *capture,
		   GPtrArray *missing)
{
	bool bypasses_verbs = false;

	for (guint i = 0; i < later->queues->len; i++) {
		const struct watched *w =
			watched(watch, g_array_index(later->queues, struct live_queue, i).id);
		bool is_read;

		/* A direct SRQ is refilled in batches, so its depth would say nothing. */
		if (!w || (w->queue->kind == LIVE_SRQ && w->queue->is_direct))
			continue;
		/* A program that polls a CQ without verbs keeps its SRQs' indices itself too. */
		bypasses_verbs |= w->queue->kind == LIVE_CQ && w->is_unread && w->reader;
		is_read = is_known(watch, w) && !(w->queue->kind == LIVE_SRQ && bypasses_verbs);
		if (is_read)
			add_queue(watch, w, capture);
		if (!is_read || w->sides[0].last.count < 0)
			add_once(missing, why_unread(watch, w));
	}
	add_ring_errors(watch->target, later, capture);
}
