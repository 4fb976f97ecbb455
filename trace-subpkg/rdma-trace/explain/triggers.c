// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "judge.h"
#include "order.h"
#include "ctf/read/notes.h"
#include "triggers.h"

static bool has_failed(const struct qp *qp, const struct event *before)
{
	return known_before(qp->connection->failed[SEND].completion, before) ||
	       known_before(qp->connection->failed[RECV].completion, before);
}

static void judge_queue(struct inquiry *q, const struct queue *queue)
{
	const struct event *failed = queue->refusal.event;
	struct trouble t = { q, ON_RETRIED_POST, failed, .queue = queue,
			     .process = queue->owner->process };
	struct finding *finding;

	if (queue->retried)
		judge(&t);
	if (!failed ||
	    (queue->owner->kind == OBJECT_QP && has_failed(AS(qp, queue->owner), failed)))
		return;
	t.trigger = ON_REFUSED_POST;
	finding = judge(&t);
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
		judge(&(struct trouble){ q, ON_CQ, .object = object });
	}
	if (object->destroying)
		judge(&(struct trouble){ q, ON_SLOW_DESTROY, .object = object });
}

static void judge_cm_id(void *key, void *id, void *q)
{
	if (AS(cm_id, id)->destroying)
		judge(&(struct trouble){ q, ON_CM_ID, .cm_id = id });
}

static void judge_if_new(struct inquiry *q, enum trigger trigger, const struct event *event,
			 const struct object *object)
{
	if (event && !g_hash_table_contains(q->cited, event))
		judge(&(struct trouble){ q, trigger, event, .object = object,
					 .process = event_process(q->model, event) });
}

static void judge_async_errors(struct inquiry *q, const struct object *object)
{
	const struct connection *c = object->kind == OBJECT_QP ? AS(qp, object)->connection : NULL;
	const GPtrArray *ports =
		object->kind == OBJECT_DEVICE ? AS(device, object)->port_errors : NULL;

	if (object->kind != OBJECT_CQ && !(c && (has_error(c) || has_error(c->peer))))
		judge_if_new(q, ON_ASYNC_ERROR, object->error, object);
	for (guint i = 0; ports && i < ports->len; i++)
		judge_if_new(q, ON_PORT_ERROR, ports->pdata[i], object);
}

static void judge_recording(struct inquiry *q, struct json_object *notes)
{
	struct json_object *port;

	judge(&(struct trouble){ q, ON_RECORDING, .notes = notes });
	for (size_t i = 0; (port = notes_entry(notes, "ports", i)); i++)
		judge(&(struct trouble){ q, ON_PORT_COUNTERS, .notes = notes, .port = port });
}

struct inquiry *inquire(struct model *model, const GPtrArray *recordings)
{
	struct inquiry *q = inquiry_new(model, recordings);
	struct wait_node *graph;

	/* Each step may look at what the earlier ones found. */
	for (guint i = 0; i < model->processes->len; i++)
		judge_failed_calls(q, model->processes->pdata[i]);
	judge_connections(q);
	for (guint i = 0; i < q->objects->len; i++)
		judge_object(q, q->objects->pdata[i]);
	g_hash_table_foreach(model->cm_ids, judge_cm_id, q);
	for (guint i = 0; i < model->rejects->len; i++)
		judge_if_new(q, ON_REJECT, model->rejects->pdata[i], NULL);
	for (guint i = 0; i < q->objects->len; i++)
		judge_async_errors(q, q->objects->pdata[i]);
	graph = wait_graph_new(model);
	judge_waits(q, graph);
	judge_dumps(q, graph);
	wait_graph_free(graph, model);
	for (guint i = 0; i < model->processes->len; i++)
		judge(&(struct trouble){ q, ON_PROCESS, .process = model->processes->pdata[i] });
	for (guint i = 0; recordings && i < recordings->len; i++)
		judge_recording(q, recordings->pdata[i]);
	put_in_order(q);
	return q;
}
