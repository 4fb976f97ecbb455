// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "ctf/notes.h"
#include "locate.h"
#include "model/buffers.h"
#include "model/listeners.h"
#include "triggers.h"

static bool has_failed(const struct qp *qp, const struct event *before)
{
	return known_before(qp->connection->failed[SEND].completion, before) ||
	       known_before(qp->connection->failed[RECV].completion, before);
}

static void judge_queue(struct inquiry *q, const struct queue *queue)
{
	const struct event *failed = queue->refusal.event;
	struct finding *finding;

	if (queue->retried)
		JUDGE(post, q, ON_RETRIED_POST, failed, queue);
	if (!failed ||
	    (queue->owner->kind == OBJECT_QP && has_failed(AS(qp, queue->owner), failed)))
		return;
	finding = JUDGE(post, q, ON_REFUSED_POST, failed, queue);
	if (finding && !finding->symptom)
		finding->symptom = failed;
}

static void judge_object(struct inquiry *q, const struct object *object)
{
	if (object->kind == OBJECT_QP) {
		judge_queue(q, &AS(qp, object)->queue[SEND]);
		judge_queue(q, &AS(qp, object)->queue[RECV]);
	} else if (object->kind == OBJECT_SRQ || object->kind == OBJECT_WQ) {
		judge_queue(q, &AS(shared_queue, object)->queue);
	} else if (object->kind == OBJECT_CQ) {
		JUDGE(object, q, ON_CQ, object);
	}
	if (object->destroying)
		JUDGE(object, q, ON_SLOW_DESTROY, object);
}

static void judge_cm_id(void *key, void *id, void *q)
{
	if (AS(cm_id, id)->destroying)
		JUDGE(cm_id, q, ON_CM_ID, id);
}

static void judge_async_errors(struct inquiry *q, const struct object *object)
{
	const struct connection *c = connection_of(object);

	if (object->error && !g_hash_table_contains(q->cited, object->error) &&
	    object->kind != OBJECT_CQ && !(c && (has_error(c) || has_error(c->peer))))
		JUDGE(object, q, ON_ASYNC_ERROR, object);
	if (object->kind == OBJECT_DEVICE)
		judge_if_new(q, ON_PORT_ERROR, AS(device, object)->port_errors, object->process);
}

static void judge_hang_up(void *key, void *id, void *q)
{
	if (AS(cm_id, id)->hung_up)
		JUDGE(cm_id, q, ON_HUNG_UP, id);
	else if (AS(cm_id, id)->closing)
		JUDGE(cm_id, q, ON_HALF_CLOSED, id);
}

static void judge_at_end(struct inquiry *q, enum object_kind kind, enum trigger trigger)
{
	for (guint i = 0; i < q->objects->len; i++)
		if (AS(object, q->objects->pdata[i])->kind == kind &&
		    AS(object, q->objects->pdata[i])->made)
			JUDGE(object, q, trigger, q->objects->pdata[i]);
}

struct inquiry *inquire(struct model *model, const GPtrArray *recordings)
{
	struct inquiry *q = inquiry_new(model, recordings);
	struct wait_node *graph;

	/* Each step may look at what the earlier ones found. */
	for (guint i = 0; i < model->processes->len; i++)
		judge_failed_calls(q, model->processes->pdata[i]);
	judge_if_new(q, ON_MISUSE, misuse_events(model), NULL);
	judge_if_new(q, ON_DROPPED_REQUEST, dropped_requests(model), NULL);
	judge_connections(q);
	locate_losses(q);
	for (guint i = 0; i < q->objects->len; i++)
		judge_object(q, q->objects->pdata[i]);
	g_hash_table_foreach(model->cm_ids, judge_cm_id, q);
	judge_if_new(q, ON_REJECT, model->rejects, NULL);
	for (guint i = 0; i < q->objects->len; i++)
		judge_async_errors(q, q->objects->pdata[i]);
	graph = wait_graph_new(model);
	judge_waits(q, graph);
	judge_dumps(q, graph);
	wait_graph_free(graph, model);
	g_hash_table_foreach(model->cm_ids, judge_hang_up, q);
	judge_at_end(q, OBJECT_CQ, ON_CQ_AT_END);
	judge_at_end(q, OBJECT_DEVICE, ON_DEVICE_AT_END);
	for (guint i = 0; i < model->ports->len; i++)
		JUDGE(port, q, ON_PORT_COUNTERS, model->ports->pdata[i]);
	locate_losses(q);
	for (guint i = 0; i < model->processes->len; i++) {
		JUDGE(process, q, ON_PROCESS, model->processes->pdata[i]);
		JUDGE(process, q, ON_REQUEST_SIZES, model->processes->pdata[i]);
	}
	for (guint i = 0; recordings && i < recordings->len; i++)
		JUDGE(notes, q, ON_RECORDING, recordings->pdata[i]);
	for (guint i = 0; i < model->jobs->len; i++)
		judge_settings(q, model->jobs->pdata[i]);
	put_in_order(q);
	return q;
}
