// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Queue pairs: finding one by its number, and its attributes through each connection. */
#include <string.h>

#include "pids.h"
#include "pieces.h"
#include "qps.h"
#include "tables.h"

#define REUSES_CHECKED 16
#define UNFINISHED_KEPT 64
#define UNFINISHED_KEPT_IN_ALL 100000

static void free_requests(GArray *requests)
{
	for (guint i = 0; requests && i < requests->len; i++)
		event_drop(g_array_index(requests, struct request, i).post);
	if (requests)
		g_array_unref(requests);
}

static void free_connection(void *data)
{
	struct connection *c = data;
	const struct event *events[] = {
		c->attributes, c->initialised,	c->ready,	 c->sending,
		c->ended,      c->first_send,	c->largest_send, c->first_flush,
		c->awaited,    c->last_message, c->reset,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		event_drop(events[i]);
	for (int direction = SEND; direction <= RECV; direction++) {
		event_drop(c->failed[direction].completion);
		free_requests(c->failed[direction].suspects);
		free_requests(c->unfinished[direction]);
		g_free(c->samples[direction].times);
	}
	event_drop(c->pieces.example);
	event_drop(c->srd_rnr.completion);
	free_requests(c->srd_rnr.suspects);
	g_free(c->not_before.times);
	if (c->destinations)
		g_hash_table_unref(c->destinations);
	g_free(c);
}

static void begin_connection(struct qp *qp)
{
	struct connection *connection = g_new0(struct connection, 1);
	union event_buffer blank;

	event_init(&blank.event, EV(modify_qp));
	blank.event.source = qp->object.source;
	connection->qp = qp;
	connection->previous = qp->connection;
	connection->attributes = event_copy(&blank.event);
	qp->connection = connection;
	g_ptr_array_add(qp->connections, connection);
}

void requests_append(GArray **requests, const struct request *request)
{
	if (!*requests)
		*requests = g_array_new(false, false, sizeof(*request));
	event_keep(request->post);
	g_array_append_val(*requests, *request);
}

void connection_note_unfinished(struct model *model, struct connection *connection,
				enum direction direction, const struct request *request)
{
	GArray **kept = &connection->unfinished[direction];

	if (request->overtaken)
		return;
	if (direction == SEND && request->signalled)
		event_keep_first(&connection->awaited, request->post);
	if (*kept &&
	    ((*kept)->len >= UNFINISHED_KEPT || model->unfinished >= UNFINISHED_KEPT_IN_ALL))
		return;
	requests_append(kept, request);
	model->unfinished++;
}

static void end_connection(struct model *model, struct qp *qp)
{
	qp->connection->discarded += qp->queue[RECV].depth;
	pieces_end_run(&qp->connection->pieces);
	for (int direction = SEND; direction <= RECV; direction++) {
		struct queue *queue = &qp->queue[direction];

		for (uint32_t i = 0; i < queue->depth; i++) {
			connection_note_unfinished(model, qp->connection, direction,
						   queue_at(queue, i));
			if (direction == SEND && !queue_at(queue, i)->overtaken)
				qp->connection->dropped_sends += queue_at(queue, i)->signalled;
			if (direction == SEND && qp->cq[SEND])
				qp->cq[SEND]->owed -= queue_at(queue, i)->signalled;
		}
		queue_empty(model, queue);
	}
}

/* The QPs of a host that have had this number, the latest last. Each device counts its own. */
static GPtrArray *qps_with_number(struct model *model, const struct event *event, uint32_t number)
{
	return pair_list(model->qps_by_number, event->source->host->index, number);
}

static struct qp *add_qp(struct model *model, const struct event *event, int64_t id,
			 uint32_t number)
{
	struct qp *qp = AS(qp, object_add(model, event, id, OBJECT_QP));
	GPtrArray *others = qps_with_number(model, event, number);

	qp->number = number;
	qp->type = qp->signals_all = RDMA_ABSENT;
	qp->device = g_intern_string(TEXT(event, dev));
	qp->provider = provider_of(NULL);
	qp->queue[SEND] = (struct queue){ .owner = &qp->object, .direction = SEND };
	qp->queue[RECV] = (struct queue){ .owner = &qp->object, .direction = RECV };
	qp->connections = g_ptr_array_new_with_free_func(free_connection);
	begin_connection(qp);
	g_ptr_array_add(model->qps, qp);

	/* The QPs of killed processes never end, so the list may be long: check only the last. */
	for (guint i = others->len, oldest = i - MIN(i, REUSES_CHECKED); i-- > oldest;)
		if (object_end(model, others->pdata[i]))
			g_ptr_array_remove_index(others, i);
	g_ptr_array_add(others, qp);
	return qp;
}

static bool could_own(struct model *model, const struct qp *qp, const struct event *event)
{
	int32_t pid = qp->object.process->pid;

	if (pid == RDMA_ABSENT || event->pid == RDMA_ABSENT)
		return true;
	return pid == event->pid && process_is_behind(model, qp->object.process, event);
}

struct qp *qp_named(struct model *model, const struct event *event, int64_t id, uint32_t number)
{
	struct object *object = id > 0 ? g_hash_table_lookup(model->objects, &id) : NULL;
	GPtrArray *others;

	if (object || id <= 0)
		return object && object->kind == OBJECT_QP ? AS(qp, object) : NULL;

	/* Its completions may have come first. */
	others = qps_with_number(model, event, number);
	for (guint i = 0; i < others->len && !event_is(event, EV(create_qp)); i++) {
		struct qp *qp = others->pdata[i];

		if (qp->object.id < 0 && could_own(model, qp, event)) {
			g_hash_table_steal(model->objects, &qp->object.id);
			qp->object.id = id;
			g_hash_table_insert(model->objects, &qp->object.id, qp);
			return qp;
		}
	}
	return add_qp(model, event, id, number);
}

struct qp *qp_numbered(struct model *model, const struct event *event, uint32_t number,
		       const struct cq *cq, const char *device)
{
	GPtrArray *qps = qps_with_number(model, event, number);
	struct qp *undescribed = NULL;

	for (guint i = qps->len; i--;) {
		struct qp *qp = qps->pdata[i];

		if (cq ? qp->cq[SEND] == cq || qp->cq[RECV] == cq :
			 could_own(model, qp, event) && !strcmp(qp->device, device))
			return qp;
		if (!qp->object.made && !undescribed && could_own(model, qp, event) &&
		    (cq || !*qp->device))
			undescribed = qp;
	}
	/* -1 would be taken for an absent id. */
	return undescribed ?: add_qp(model, event, --model->made_up_ids - 1, number);
}

void qp_describe(struct model *model, struct qp *qp, const struct event *event)
{
	const struct rdma_core_verbs_create_qp *e = VERBS(event, create_qp);

	qp->type = e->qp_type;
	qp->signals_all = e->sq_sig_all;
	qp->device = g_intern_string(e->dev);
	qp->provider = provider_of(device_opening(model, &qp->object));
	qp->srq = object_named(model, event, e->srq, OBJECT_SRQ);
	qp->cq[SEND] = object_named(model, event, e->send_cq, OBJECT_CQ);
	qp->cq[RECV] = object_named(model, event, e->recv_cq, OBJECT_CQ);
	qp->queue[SEND].capacity = MAX(e->max_send_wr, 0);
	qp->queue[RECV].capacity = MAX(e->max_recv_wr, 0);
	for (int direction = SEND; direction <= RECV; direction++) {
		qp->queue[direction].from_start = created_in_trace(&qp->object);
		if (created_in_trace(&qp->object))
			backlog_note_empty(&qp->queue[direction], event);
		qp->queue[direction].unordered = qp_is_srd(qp);
		if (qp->cq[direction] && !qp->object.freed) {
			qp->cq_link[direction].data = qp;
			g_queue_push_tail_link(&qp->cq[direction]->qps, &qp->cq_link[direction]);
		}
	}
	/* Posts that came before a state dump did not know. */
	for (uint32_t i = 0; e->sq_sig_all == 1 && i < qp->queue[SEND].depth; i++)
		queue_at(&qp->queue[SEND], i)->signalled = true;
	if (e->sq_sig_all == 1)
		qp->queue[SEND].unsignalled = 0;
}

static void merge_attributes(struct connection *connection, const struct event *event)
{
	struct event *old = connection->attributes;

	for (const struct field *field = event->type->fields; field->name; field++) {
		if (field_is_absent(event, field))
			continue;
		if (field->kind == FIELD_STR)
			*(const char **)field_place(old, field) =
				g_intern_string(field_text(event, field));
		else
			store_number(field_place(old, field), field->size,
				     field_number(event, field));
	}
}

/* A state dump replaces the modify_qp calls that led to its state. */
static void note_dumped_state(struct connection *connection, const struct event *event)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(event, modify_qp);
	int32_t state = e->qp_state != RDMA_ABSENT ? e->qp_state : e->old_state;

	if (e->port_num != RDMA_ABSENT)
		event_keep_first(&connection->initialised, event);
	if (e->dest_qp_num != RDMA_ABSENT || state == IBV_QPS_RTR || state == IBV_QPS_RTS)
		event_keep_first(&connection->ready, event);
	if (e->sq_psn != RDMA_ABSENT)
		event_keep_first(&connection->sending, event);
	if (state == IBV_QPS_ERR)
		event_keep_first(&connection->ended, event);
}

/* A QP takes no receive in RESET, and no send before RTS. */
static void note_empty_queues(struct qp *qp, const struct event *event)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(event, modify_qp);
	bool reset = e->qp_state == IBV_QPS_RESET || e->old_state == IBV_QPS_RESET;

	for (int direction = SEND; direction <= RECV; direction++)
		if (!qp->queue[direction].depth &&
		    (reset || (direction == SEND && e->old_state == IBV_QPS_RTR)))
			backlog_note_empty(&qp->queue[direction], event);
}

void qp_modify(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_modify_qp *e = VERBS(event, modify_qp);
	struct qp *qp = qp_named(model, event, e->qp, e->qp_num);
	struct connection *connection;

	if (!qp)
		return;
	connection = qp->connection;
	qp->type = e->qp_type;
	qp->device = g_intern_string(e->dev);
	merge_attributes(connection, event);
	if (event->type->is_live) {
		note_dumped_state(connection, event);
	} else if (e->qp_state == IBV_QPS_INIT) {
		event_keep_first(&connection->initialised, event);
	} else if (e->qp_state == IBV_QPS_RTR) {
		event_keep_first(&connection->ready, event);
	} else if (e->qp_state == IBV_QPS_RTS) {
		event_keep_first(&connection->sending, event);
	} else if (e->qp_state == IBV_QPS_ERR) {
		event_keep_first(&connection->ended, event);
	} else if (e->qp_state == IBV_QPS_RESET && e->old_state != IBV_QPS_RESET) {
		event_keep_first(&connection->ended, event);
		event_keep_first(&connection->reset, event);
		end_connection(model, qp);
		begin_connection(qp);
	}
	if (!event->type->is_live)
		note_empty_queues(qp, event);
}

void qp_release(struct model *model, struct qp *qp)
{
	end_connection(model, qp);
	for (int direction = SEND; direction <= RECV; direction++) {
		struct cq *cq = qp->cq[direction];

		if (!qp->cq_link[direction].data)
			continue;
		g_queue_unlink(&cq->qps, &qp->cq_link[direction]);
		qp->cq_link[direction].data = NULL;
		if (cq->latest_qp == qp)
			cq->latest_qp = NULL;
	}
}

void qp_count(uint64_t **slots, unsigned int count, int32_t value)
{
	if (!*slots)
		*slots = g_new0(uint64_t, count);
	(*slots)[MIN((uint32_t)value, count - 1)]++;
}

void qp_clear(struct qp *qp)
{
	queue_clear(&qp->queue[SEND]);
	queue_clear(&qp->queue[RECV]);
	g_ptr_array_unref(qp->connections);
	g_free(qp->operations);
	g_free(qp->errors);
}
