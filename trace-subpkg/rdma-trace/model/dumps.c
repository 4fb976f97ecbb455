// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "dumps.h"

#include "direct.h"
#include "notify.h"
#include "processes.h"
#include "qps.h"
#include "tables.h"
#include "threads.h"

#define PSN_MASK 0xffffff

static struct dump *dump_of(struct model *model, const struct event *event)
{
	struct process *process = event_process(model, event);

	if (!process->dump) {
		process->dump = g_new0(struct dump, 1);
		process->dump->past = event_array_new();
		process->dump->kernel_qps = pair_table_new(drop_event);
		process->dump->threads = g_ptr_array_new_with_free_func(thread_free);
	}
	return process->dump;
}

const struct event *kernel_qp(const struct qp *qp)
{
	const struct dump *dump = qp->object.process->dump;

	return dump ? pair_lookup(dump->kernel_qps, qp->number,
				  (uintptr_t)g_intern_string(qp->device)) :
		      NULL;
}

const struct event *kernel_error(const struct qp *qp)
{
	const struct event *event = kernel_qp(qp);

	return is_error_state(TEXT(event, qp_state)) ? event : NULL;
}

static bool looks_overlap(const struct connection *a, const struct connection *b)
{
	const struct event *ours = a->qp->object.process->dump->event,
			   *theirs = b->qp->object.process->dump->event;
	int64_t one = NUMBER(ours, looked_ns), other = NUMBER(theirs, looked_ns);

	return one > 0 && other > 0 &&
	       ABS(one - other) < MIN(NUMBER(ours, pause_ns), NUMBER(theirs, pause_ns));
}

int64_t packets_missing(const struct connection *sender)
{
	int64_t next = NUMBER(kernel_qp(sender->qp), sq_psn);
	int64_t expected = sender->peer ? NUMBER(kernel_qp(sender->peer->qp), rq_psn) : RDMA_ABSENT;
	int64_t gap = (next - expected) & PSN_MASK;

	/* A sender that is trying again has gone back to an earlier number. */
	return next < 0 || expected < 0 || gap > PSN_MASK / 2 ? RDMA_ABSENT : gap;
}

const struct rdma_core_dump_qp_queues *stuck_sends(const struct connection *sender)
{
	const struct event *event = sender->qp->object.queues;
	const struct rdma_core_dump_qp_queues *queues = event ? DUMPED(event, qp_queues) : NULL;

	if (!queues || queues->sends_moved || sender->ended)
		return NULL;
	/* Where a queue does not show whether an unsignalled send has finished, the PSNs do. */
	return queues->unfinished > 0 ||
			       (queues->sends > 0 && !sender->qp->object.process->dump->moved &&
				packets_missing(sender) > 0 &&
				looks_overlap(sender, sender->peer)) ?
		       queues :
		       NULL;
}

static void note_queues(struct model *model, const struct event *event, int64_t id,
			enum object_kind kind, bool moved)
{
	struct object *object = model_object(model, id, kind);

	if (object)
		event_replace(&object->queues, event);
	if (object && kind == OBJECT_QP) {
		struct queue *receives = &AS(qp, object)->queue[RECV];

		direct_aim(AS(qp, object), event);
		receives->capacity = receives->capacity ?: MAX(NUMBER(event, receive_room), 0);
	}
	dump_of(model, event)->moved |= moved;
}

static int32_t labelled(const struct field_name *field, const char *text)
{
	for (const struct label *label = field->in [EV(modify_qp)]->labels; label->text; label++)
		if (g_str_equal(label->text, text))
			return (int32_t)label->value;
	return RDMA_ABSENT;
}

/* Without our library, the kernel's view is all that is known of a QP's attributes. */
static void adopt_kernel_qp(struct model *model, struct dump *dump, const struct event *event)
{
	struct qp *qp = qp_numbered(model, event, NUMBER(event, qp_num), NULL, TEXT(event, dev));
	struct rdma_core_verbs_modify_qp *to = VERBS(qp->connection->attributes, modify_qp);
	bool is_connected;

	dump->lacks_queues |= !qp->object.made;
	/* A PSN rises while an unsignalled send goes on, which no queue shows. */
	dump->moved |= NUMBER(qp->object.queues, sends_moved) < 0 &&
		       NUMBER(event, first_rq_psn) >= 0 &&
		       NUMBER(event, first_rq_psn) != NUMBER(event, rq_psn);
	if (*TEXT(qp->object.made, verb))
		return;
	qp->type = labelled(NUMBER_FIELD(qp_type), TEXT(event, qp_type));
	to->qp_state = labelled(NUMBER_FIELD(qp_state), TEXT(event, qp_state));
	to->port_num = (int32_t)NUMBER(event, port_num);
	is_connected = to->qp_state >= IBV_QPS_RTR && NUMBER(event, dest_qp_num) > 0 &&
		       (qp->type == IBV_QPT_RC || qp->type == IBV_QPT_UC);
	to->dest_qp_num = is_connected ? NUMBER(event, dest_qp_num) : RDMA_ABSENT;
	qp->connection->lacks_path = true;
	if (to->qp_state >= IBV_QPS_RTR)
		event_keep_first(&qp->connection->ready, event);
}

/* An error from the past still holds for a CQ or an SRQ, but a QP can have been reset since. */
static void apply_lasting_errors(struct model *model, const struct dump *dump)
{
	for (guint i = 0; i < dump->past->len; i++) {
		const struct event *event = dump->past->pdata[i];
		int64_t id = event_is(event, EV(async_error)) ?
				     VERBS(event, get_async_event)->object :
				     0;
		const struct qp *qp = model_object(model, id, OBJECT_QP);

		if (model_object(model, id, OBJECT_CQ) || model_object(model, id, OBJECT_SRQ) ||
		    (qp && kernel_error(qp)))
			notify_feed(model, event);
	}
	for (guint i = 0; i < dump->past->len; i++)
		if (event_is(dump->past->pdata[i], EV(async_error)) ||
		    event_is(dump->past->pdata[i], EV(get_async_event)))
			notify_note_read(model, dump->past->pdata[i]);
}

bool dumps_feed(struct model *model, const struct event *event)
{
	const struct rdma_core_dump_qp_queues *qp = DUMPED(event, qp_queues);
	const struct rdma_core_dump_srq_queue *srq = DUMPED(event, srq_queue);
	const struct rdma_core_dump_cq_queue *cq = DUMPED(event, cq_queue);
	struct dump *dump;

	if (!event->source->recorded[EV_DUMP(process)] || event->type->is_live)
		return false;
	dump = dump_of(model, event);
	switch (event->type->id) {
	case EV_DUMP(process):
		event_replace(&dump->event, event);
		dump->moved |= DUMPED(event, process)->changes > 0;
		dump->has_all_threads = true;
		apply_lasting_errors(model, dump);
		break;
	case EV_DUMP(thread):
	case EV_DUMP(thread_stack):
		threads_feed(dump, event);
		break;
	case EV_DUMP(kernel_cq):
		dump->has_kernel_objects = true;
		break;
	case EV_DUMP(qp_queues):
		note_queues(model, event, qp->qp, OBJECT_QP,
			    qp->sends_moved > 0 || qp->receives_moved > 0);
		break;
	case EV_DUMP(cq_queue):
		note_queues(model, event, cq->cq, OBJECT_CQ, cq->moved > 0);
		break;
	case EV_DUMP(srq_queue):
		note_queues(model, event, srq->srq, OBJECT_SRQ, srq->moved > 0);
		break;
	case EV_DUMP(kernel_qp):
		dump->has_kernel_objects = true;
		adopt_kernel_qp(model, dump, event);
		pair_insert(dump->kernel_qps, NUMBER(event, qp_num),
			    (uintptr_t)g_intern_string(TEXT(event, dev)),
			    (void *)event_keep(event));
		break;
	default:
		if (!event->type->is_dumped)
			g_ptr_array_add(dump->past, (void *)event_keep(event));
	}
	return true;
}
