// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posts, accepted and refused. */
#include "completions.h"
#include "memory.h"
#include "on_demand.h"
#include "pieces.h"
#include "processes.h"
#include "qps.h"
#include "tables.h"
#include "traffic.h"

#define DESTINATIONS_KEPT 64

static void free_destination(void *data)
{
	struct destination *destination = data;

	event_drop(destination->path);
	event_drop(destination->first);
	event_drop(destination->largest);
	g_free(destination);
}

static void keep_largest(const struct event **slot, const struct event *post)
{
	if (!*slot || VERBS(post, post_send)->length > VERBS(*slot, post_send)->length)
		event_replace(slot, post);
}

static void note_datagram(struct model *model, struct connection *connection,
			  const struct event *post)
{
	const struct rdma_core_verbs_post_send *e = VERBS(post, post_send);
	uint64_t place = (uint64_t)e->remote_qkey << 32 | (uint32_t)e->remote_qpn;
	struct destination *destination;

	if (!connection->destinations)
		connection->destinations = pair_table_new(free_destination);
	destination = pair_lookup(connection->destinations, e->ah, place);
	if (!destination) {
		const struct object *ah = model_object(model, e->ah, OBJECT_AH);

		if (!ah || !ah->made ||
		    g_hash_table_size(connection->destinations) >= DESTINATIONS_KEPT)
			return;
		destination = g_new0(struct destination, 1);
		destination->path = event_keep(ah->made);
		destination->first = event_keep(post);
		pair_insert(connection->destinations, e->ah, place, destination);
	}
	destination->count++;
	keep_largest(&destination->largest, post);
}

/* A failure that was written before its post. */
static void adopt_failure(struct model *model, struct qp *qp, struct queue *queue,
			  const struct request *request, const struct failure *failure)
{
	if (!failure->completion || !event_is(failure->completion, EV(completion_failed)) ||
	    failure->suspects || !queue->from_start ||
	    VERBS(failure->completion, completion_failed)->wr_id != request->wr_id)
		return;
	completion_match(model, qp, queue, failure->completion);
}

static void post(struct model *model, struct qp *qp, struct queue *queue, struct request *request)
{
	const struct event *early = queue_post(model, queue, request);
	struct process *process = queue->owner->process;
	struct cq *cq = qp ? qp->cq[queue->direction] : NULL;

	process_note_post(process, request->post, queue->direction);
	if (qp && takes_a_receive(request->opcode))
		event_replace(&qp->connection->last_message, request->post);
	memory_note_use(model, process, request->post, queue->direction);
	if (cq && request->signalled) {
		cq->burst = 0;
		if (queue->direction == SEND && ++cq->owed > cq->capacity && cq->capacity > 0)
			event_replace(&cq->overfull, request->post);
	}
	if (early) {
		completion_match(model, qp, queue, early);
		event_drop(early);
	} else if (qp) {
		adopt_failure(model, qp, queue, request, &qp->connection->failed[queue->direction]);
		if (queue->direction == SEND)
			adopt_failure(model, qp, queue, request, &qp->connection->srd_rnr);
	}
}

static void count_message(struct connection *connection, const struct event *post)
{
	const struct object *qp = &connection->qp->object;

	samples_add(&connection->not_before, connection->messages,
		    MAX(qp->process->last_poll, qp->made ? qp->made->time : 0));
	samples_add(&connection->samples[SEND], connection->messages++, post->time);
}

static void post_to_send_queue(struct model *model, struct qp *qp, struct request *request,
			       uint32_t flags)
{
	struct connection *connection = qp->connection;

	request->signalled = flags & IBV_SEND_SIGNALED || qp->signals_all == 1;
	request->ordinal = connection->messages;
	if (takes_a_receive(request->opcode))
		count_message(connection, request->post);
	connection->signalled += request->signalled;
	qp_count(&qp->operations, OPCODE_SLOTS, request->opcode);
	post(model, qp, &qp->queue[SEND], request);
}

static void post_send(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_post_send *e = VERBS(event, post_send);
	struct qp *qp = qp_named(model, event, e->qp, e->qp_num);
	struct request request = { event, e->wr_id, e->length, .opcode = e->opcode };

	if (!qp)
		return;
	qp->object.process->demand.writes += e->opcode == IBV_WR_RDMA_WRITE;
	if (e->opcode == IBV_WR_LOCAL_INV) {
		memory_invalidate(model, qp, event, e->rkey);
	} else if (e->opcode != IBV_WR_BIND_MW) {
		event_keep_first(&qp->connection->first_send, event);
		keep_largest(&qp->connection->largest_send, event);
		pieces_note(qp->connection, event);
		if (e->ah > 0)
			note_datagram(model, qp->connection, event);
	}
	post_to_send_queue(model, qp, &request, e->send_flags);
}

static void post_bind(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_bind_mw *e = VERBS(event, bind_mw);
	struct qp *qp = qp_named(model, event, e->qp, e->qp_num);
	struct request request = { event, e->wr_id, .opcode = IBV_WR_BIND_MW };

	if (qp && event->source->recorded[EV(post_send)])
		post_to_send_queue(model, qp, &request, e->send_flags);
}

static void post_recv(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_post_recv *e = VERBS(event, post_recv);
	struct qp *qp = qp_named(model, event, e->qp, e->qp_num);

	if (!qp)
		return;
	demand_post(qp->connection, event);
	post(model, qp, &qp->queue[RECV],
	     &(struct request){ event, e->wr_id, e->length, qp->connection->receives++, RDMA_ABSENT,
				.signalled = true });
}

static struct queue *shared_queue(struct model *model, const struct event *event,
				  enum object_kind kind)
{
	struct shared_queue *shared =
		object_named(model, event, number_in(event, object_classes[kind].field), kind);

	return shared ? &shared->queue : NULL;
}

static void post_shared(struct model *model, const struct event *event, enum object_kind kind)
{
	struct queue *queue = shared_queue(model, event, kind);

	if (queue)
		post(model, NULL, queue,
		     &(struct request){ event, NUMBER(event, wr_id), NUMBER(event, length),
					queue->posted, RDMA_ABSENT, .signalled = true });
}

static struct queue *own_queue(struct model *model, const struct event *event,
			       enum direction direction)
{
	struct qp *qp = qp_named(model, event, NUMBER(event, qp), NUMBER(event, qp_num));

	return qp ? &qp->queue[direction] : NULL;
}

static void refuse(struct queue *queue, const struct event *event)
{
	if (!queue)
		return;
	queue_refuse(queue, event);
	queue->owner->process->last_seen = event->time;
}

bool traffic_feed(struct model *model, const struct event *event)
{
	switch (event->type->id) {
	case EV(post_send):
		post_send(model, event);
		return true;
	case EV(completion):
	case EV(completion_failed):
		completions_feed(model, event);
		return true;
	case EV(post_recv):
		post_recv(model, event);
		return true;
	case EV(post_srq_recv):
		post_shared(model, event, OBJECT_SRQ);
		return true;
	case EV(post_wq_recv):
		post_shared(model, event, OBJECT_WQ);
		return true;
	case EV(post_send_failed):
		refuse(own_queue(model, event, SEND), event);
		return true;
	case EV(post_recv_failed):
		refuse(own_queue(model, event, RECV), event);
		return true;
	case EV(post_srq_recv_failed):
		refuse(shared_queue(model, event, OBJECT_SRQ), event);
		return true;
	case EV(post_wq_recv_failed):
		refuse(shared_queue(model, event, OBJECT_WQ), event);
		return true;
	case EV(bind_mw):
		/* It is a set-up call as well. */
		post_bind(model, event);
		return false;
	default:
		return false;
	}
}
