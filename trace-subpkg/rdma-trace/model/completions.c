// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completions: finding their QP, their queue and their request. */
#include "completions.h"
#include "memory.h"
#include "on_demand.h"
#include "processes.h"
#include "qps.h"

#define SUSPECTS_KEPT 1024

static struct queue *queue_of(struct qp *qp, enum direction direction)
{
	return direction == RECV && qp->srq ? &qp->srq->queue : &qp->queue[direction];
}

static bool may_use(const struct qp *qp, enum direction direction, const struct cq *cq)
{
	return !qp->object.made || qp->cq[direction] == cq;
}

static void note_outcome(struct qp *qp, const struct queue *queue, const struct request *request)
{
	struct cq *cq = qp->cq[SEND];

	if (queue->direction != SEND || !cq)
		return;
	cq->owed -= request->signalled;
	if (cq->overfull == request->post)
		event_replace(&cq->overfull, NULL);
}

static bool match_success(struct model *model, struct qp *qp, struct queue *queue,
			  const struct event *completion)
{
	uint64_t wr_id = VERBS(completion, completion)->wr_id;
	int64_t index = queue_find(queue, wr_id, true);
	const struct request *request;

	if (index < 0 && qp && qp->signals_all == RDMA_ABSENT)
		index = queue_find(queue, wr_id, false);
	if (index < 0)
		return false;
	request = queue_at(queue, index);
	if (qp && queue->direction == SEND) {
		qp->connection->delivered =
			MAX(qp->connection->delivered,
			    request->ordinal + takes_a_receive(request->opcode));
		qp->connection->largest_acknowledged =
			MAX(qp->connection->largest_acknowledged, request->length);
		note_outcome(qp, queue, request);
	}
	queue_succeed(model, queue, index, completion);
	return true;
}

/* Unsignalled requests that succeeded are pending too, and may have the same wr_id. */
static void gather_suspects(struct model *model, struct failure *failure, const struct queue *queue,
			    uint32_t first)
{
	uint64_t wr_id = queue_at(queue, first)->wr_id;

	for (uint32_t i = first; i < queue->depth && i - first < SUSPECTS_KEPT; i++) {
		const struct request *request = queue_at(queue, i);

		if (request->wr_id == wr_id) {
			requests_append(&failure->suspects, request);
			memory_suspect(model, request->post);
		}
		if (request->signalled)
			break;
	}
}

static struct failure *failure_for(struct qp *qp, enum direction direction, int32_t status)
{
	if (status == IBV_WC_RNR_RETRY_EXC_ERR && qp_is_srd(qp))
		return &qp->connection->srd_rnr;
	return &qp->connection->failed[direction];
}

static bool match_failure(struct model *model, struct qp *qp, struct queue *queue,
			  const struct event *completion)
{
	const struct rdma_core_verbs_completion_failed *e = VERBS(completion, completion_failed);
	int64_t index = queue_find(queue, e->wr_id, false);
	struct failure *failure = failure_for(qp, queue->direction, e->status);

	if (index < 0)
		return false;
	if (e->status == IBV_WC_WR_FLUSH_ERR)
		connection_note_unfinished(model, qp->connection, queue->direction,
					   queue_at(queue, index));
	else if (failure->completion == completion)
		gather_suspects(model, failure, queue, index);
	note_outcome(qp, queue, queue_at(queue, index));
	queue_remove(model, queue, index, completion);
	/* The unsignalled ones before it had no error, and will get no completion. */
	for (; index && !queue_at(queue, 0)->signalled; index--)
		queue_remove(model, queue, 0, NULL);
	return true;
}

bool completion_match(struct model *model, struct qp *qp, struct queue *queue,
		      const struct event *completion)
{
	if (event_is(completion, EV(completion)))
		return match_success(model, qp, queue, completion);
	return match_failure(model, qp, queue, completion);
}

/* After a loss, old requests with one wr_id would take the completions of new ones for ever. */
static void skip_loss(struct model *model, struct queue *queue, const struct event *completion)
{
	int64_t until = completion->source->lossy_until;

	while (queue->depth > 1 && queue_at(queue, 0)->post->time <= until &&
	       queue_at(queue, queue->depth - 1)->post->time > until)
		queue_remove(model, queue, 0, NULL);
}

static void succeeded(struct model *model, struct cq *cq, struct qp *qp, const struct event *event)
{
	const struct rdma_core_verbs_completion *e = VERBS(event, completion);
	enum direction direction = e->opcode >= 0 && e->opcode & IBV_WC_RECV ? RECV : SEND;
	struct queue *queue = queue_of(qp, direction);

	qp->completed[direction]++;
	if (direction == SEND) {
		qp->connection->acknowledged++;
		qp->connection->last_acknowledged = event->time;
	} else {
		if (model->watcher.received)
			model->watcher.received(model->watcher.context, qp->connection, event);
		demand_complete(qp->connection, event);
		qp->connection->first_received = qp->connection->first_received ?: event->time;
		samples_add(&qp->connection->samples[RECV], qp->connection->received++,
			    event->time);
		qp->received_bytes += MAX(e->byte_len, 0);
		qp->connection->largest_received =
			MAX(qp->connection->largest_received, e->byte_len);
		if (e->invalidated_rkey != RDMA_ABSENT)
			memory_invalidate(model, qp, event, e->invalidated_rkey);
		if (!queue->posted && cq->receiver)
			queue = cq->receiver;
	}
	/* A receive may wait for any time, so an old one stays unless it can be mistaken. */
	if (event->source->incomplete &&
	    (direction == SEND || backlog_is_ambiguous(&queue->backlog)))
		skip_loss(model, queue, event);
	if (!match_success(model, qp, queue, event))
		queue_await_post(queue, event);
}

/*
 * A failed completion has no opcode. Where both queues share the CQ and the
 * wr_id, only the status can tell, and on rxe a receive gets these.
 */
static bool is_receive_status(int32_t status)
{
	return status == IBV_WC_LOC_LEN_ERR || status == IBV_WC_LOC_QP_OP_ERR ||
	       status == IBV_WC_LOC_ACCESS_ERR;
}

static enum direction failed_direction(struct qp *qp, const struct cq *cq,
				       const struct rdma_core_verbs_completion_failed *e)
{
	bool send, recv;

	if (may_use(qp, SEND, cq) != may_use(qp, RECV, cq))
		return may_use(qp, SEND, cq) ? SEND : RECV;
	if (e->status == IBV_WC_RETRY_EXC_ERR || e->status == IBV_WC_RNR_RETRY_EXC_ERR)
		return SEND;
	send = queue_find(queue_of(qp, SEND), e->wr_id, false) >= 0;
	recv = queue_find(queue_of(qp, RECV), e->wr_id, false) >= 0;
	if (send != recv)
		return send ? SEND : RECV;
	return is_receive_status(e->status) ? RECV : SEND;
}

static void failed(struct model *model, struct cq *cq, struct qp *qp, const struct event *event)
{
	const struct rdma_core_verbs_completion_failed *e = VERBS(event, completion_failed);
	enum direction direction = failed_direction(qp, cq, e);
	struct failure *failure = failure_for(qp, direction, e->status);

	if (e->status == IBV_WC_WR_FLUSH_ERR) {
		qp->flushed++;
		event_keep_first(&qp->connection->first_flush, event);
	} else {
		/* An error that was seen in the ring first is counted already. */
		if (!failure->completion || !event_is(failure->completion, EV(direct_error)))
			qp_count(&qp->errors, STATUS_SLOTS, e->status);
		if (!failure->completion)
			event = failure->completion = event_keep(event);
	}
	match_failure(model, qp, queue_of(qp, direction), event);
}

/* An extended CQ need not give the QP's number. */
static struct qp *qp_with_request(const struct cq *cq, uint64_t wr_id)
{
	for (const GList *item = cq->qps.head; item; item = item->next) {
		struct qp *qp = item->data;
		enum direction direction = item == &qp->cq_link[SEND] ? SEND : RECV;

		if (queue_find(queue_of(qp, direction), wr_id, false) >= 0)
			return qp;
	}
	if (cq->qps.head && cq->qps.length <= 2 && cq->qps.head->data == cq->qps.tail->data)
		return cq->qps.head->data;
	return NULL;
}

/* Some providers leave the completions of a QP in the CQ when it is destroyed or reset. */
static void count_leftover(const struct qp *qp)
{
	struct connection *c = qp->connection;

	if (!c->first_send && c->previous)
		c = qp->connections->pdata[qp->connections->len - 2];
	else if (!qp->object.freed)
		return;
	if (c->dropped_sends)
		c->dropped_sends--;
}

void completions_feed(struct model *model, const struct event *event)
{
	/* Both kinds begin with the same fields. */
	const struct rdma_core_verbs_completion_failed *e = VERBS(event, completion_failed);
	struct cq *cq = object_named(model, event, e->cq, OBJECT_CQ);
	struct qp *qp;

	if (!cq)
		return;
	cq->polled++;
	cq->burst++;
	process_note_traffic(cq->object.process, event->time);
	cq->object.process->last_poll = event->time;
	if (e->qp_num == RDMA_ABSENT)
		qp = qp_with_request(cq, e->wr_id);
	else if (cq->latest_qp && cq->latest_qp->number == (uint32_t)e->qp_num)
		qp = cq->latest_qp;
	else
		qp = qp_numbered(model, event, e->qp_num, cq, NULL);

	if (!qp) {
		if (status_of(event) != IBV_WC_SUCCESS && e->status != IBV_WC_WR_FLUSH_ERR)
			process_note_failure(cq->object.process, event);
		return;
	}
	if (qp->object.made && !qp->object.freed)
		cq->latest_qp = qp;
	count_leftover(qp);
	if (event_is(event, EV(completion)))
		succeeded(model, cq, qp, event);
	else
		failed(model, cq, qp, event);
}
