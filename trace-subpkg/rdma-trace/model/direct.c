// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "direct.h"

#include "memory.h"
#include "processes.h"
#include "qps.h"

void direct_aim(struct qp *qp, const struct event *event)
{
	struct rdma_core_verbs_modify_qp *to = VERBS(qp->connection->attributes, modify_qp);

	if (qp->type != IBV_QPT_DRIVER || NUMBER(event, remote_qpn) < 0 ||
	    qp->connection->failed[SEND].completion)
		return;
	to->dest_qp_num = NUMBER(event, remote_qpn);
	to->dlid = (int32_t)NUMBER(event, dlid);
	to->dgid = g_intern_string(TEXT(event, dgid));
}

static bool was_seen(const struct qp *qp, const struct event *error)
{
	for (guint i = qp->connections->len; i--;) {
		const struct event *known = AS(connection, qp->connections->pdata[i])
						    ->failed[NUMBER(error, is_receive) > 0]
						    .completion;

		if (known)
			return NUMBER(known, index) == NUMBER(error, index) &&
			       status_of(known) == status_of(error);
	}
	return false;
}

/* The event stands for the completion and for the post. */
static void note_error(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_direct_error *e = VERBS(event, direct_error);
	struct cq *cq = object_named(model, event, e->cq, OBJECT_CQ);
	struct qp *qp = model_object(model, e->qp, OBJECT_QP) ?:
				cq ? qp_numbered(model, event, e->qp_num, cq, NULL) :
				     NULL;
	struct failure *failure = qp ? &qp->connection->failed[e->is_receive > 0] : NULL;

	if (!qp || failure->completion || was_seen(qp, event))
		return;
	qp->device = g_intern_string(e->dev);
	qp->provider = provider_of(device_opening(model, cq ? &cq->object : &qp->object));
	qp_count(&qp->errors, STATUS_SLOTS, e->status);
	direct_aim(qp, event);
	failure->completion = event_keep(event);
	/* Requests finish in order, so those before it had their answers. */
	if (e->is_receive <= 0 && e->index && !qp_is_srd(qp))
		qp->connection->acknowledged = MAX(qp->connection->acknowledged, 1);
	if (e->opcode < 0)
		return;
	requests_append(&failure->suspects, &(struct request){ failure->completion, e->index,
							       e->length, .opcode = e->opcode });
	memory_suspect(model, failure->completion);
}

static void note_sends(struct model *model, const struct event *event)
{
	const struct rdma_core_dump_qp_sample *e = RECORD(event, dump_qp_sample);
	struct qp *qp = model_object(model, e->qp, OBJECT_QP);

	if (!qp)
		return;
	qp->object.process->direct.last_sample = event->time;
	event_replace(&qp->object.sample, event);
	direct_aim(qp, event);
	qp->sampled_requests += MAX(e->requests, 0);
	qp->sampled_bytes += MAX(e->bytes, 0);
	if (e->requests > 0 || (e->sends > 0 && !qp->object.process->first_send))
		process_note_post(qp->object.process, event, SEND);
}

static void note_polls(struct model *model, const struct event *event)
{
	const struct rdma_core_dump_cq_sample *e = RECORD(event, dump_cq_sample);
	struct object *cq = model_object(model, e->cq, OBJECT_CQ);

	if (!cq)
		return;
	cq->process->direct.last_sample = event->time;
	event_replace(&cq->sample, event);
	if (e->moved <= 0 || e->messages < 0)
		return;
	AS(cq, cq)->last_polled = event->time;
	process_note_traffic(cq->process, event->time);
}

bool direct_feed(struct model *model, const struct event *event)
{
	struct object *object;

	switch (event->type->id) {
	case EV(direct_queue):
	case EV(live_direct_queue):
		object = object_with_id(model, NUMBER(event, object));
		if (object)
			object->is_direct = object->process->direct.is_used = true;
		return true;
	case EV(direct_error):
		note_error(model, event);
		return true;
	case EV(direct_end):
		event_process(model, event)->direct.was_searched = true;
		return true;
	case EV_DUMP(qp_sample):
		note_sends(model, event);
		return true;
	case EV_DUMP(cq_sample):
		note_polls(model, event);
		return true;
	default:
		return false;
	}
}

void direct_finish(struct model *model)
{
	for (guint i = 0; i < model->qps->len; i++) {
		struct qp *qp = model->qps->pdata[i];

		/* On EFA only the CQ is known to be taken over. */
		qp->is_sampled = (qp->object.is_direct ||
				  (qp->cq[SEND] && qp->cq[SEND]->object.is_direct)) &&
				 !qp->queue[SEND].posted && !qp->queue[RECV].posted;
		if (!qp->is_sampled)
			continue;
		qp->queue[SEND].posted = qp->sampled_requests;
		qp->queue[SEND].posted_bytes = qp->sampled_bytes;
	}
}
