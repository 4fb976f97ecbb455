// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A queue was too small or never drained: send-queue-full, cq-overrun; and other refused posts. */
#include "families.h"

/* Some providers give ENOMEM for these too. */
static const char *malformed(struct inquiry *q, const struct queue *queue,
			     const struct event *failed)
{
	const struct event *made = queue->owner->made;
	int64_t entries = NUMBER(failed, num_sge), length = NUMBER(failed, length);
	int64_t most = event_number(made, queue->owner->kind != OBJECT_QP ? "max_sge" :
					  queue->direction == SEND	  ? "max_send_sge" :
									    "max_recv_sge");
	int64_t most_inline = NUMBER(made, max_inline_data);

	if (most >= 0 && entries > most)
		return say(q,
			   "the request has %" PRId64
			   " scatter entries, and the queue was made for %" PRId64,
			   entries, most);
	if (queue->direction == SEND && NUMBER(failed, send_flags) & IBV_SEND_INLINE &&
	    most_inline >= 0 && length > most_inline)
		return say(q, "the request has %s inline, and the QP was made for %" PRId64,
			   counted(q, length, "byte"), most_inline);
	return NULL;
}

static bool has_failed(const struct qp *qp, const struct event *before)
{
	return known_before(qp->connection->failed[SEND].completion, before) ||
	       known_before(qp->connection->failed[RECV].completion, before);
}

static struct finding *send_queue_full(struct inquiry *q, const struct qp *qp)
{
	const struct queue *queue = &qp->queue[SEND];
	const struct refusal *refusal = &queue->refusal;
	const char *size =
		queue->capacity ? say(q, " of %s", counted(q, queue->capacity, "request")) : "";
	const char *why = "";
	const char *fix =
		"Poll for completions before posting more, keeping count of the requests in "
		"flight, or create the QP with a larger max_send_wr.";
	int64_t batch = NUMBER(refusal->event, batch);
	struct finding *finding, *hang = g_hash_table_lookup(q->stuck, qp->connection);

	if (queue->capacity && batch > queue->capacity) {
		why = say(q, ": one batch had %" PRId64, batch);
	} else if (refusal->depth && !refusal->signalled) {
		why = say(q,
			  ": none of the %" PRIu64
			  " in it was signalled, so no completion can free it",
			  refusal->depth);
		fix = "Set IBV_SEND_SIGNALED on a request now and then, well before the queue is full, and poll its completion.";
	} else if (refusal->depth && source_has_all(refusal->event->source, EV(completion))) {
		why = say(q, ": no completion had been polled for the last %" PRIu64,
			  refusal->depth);
	}
	finding = add_finding(
		q, SEND_QUEUE_FULL, refusal->event,
		say(q, "QP %u's send queue%s was full when wr_id %" PRIu64 " was posted%s",
		    qp->number, size, NUMBER(refusal->event, wr_id), why),
		fix);
	/* Requests that hang fill any queue; but a program that did not wait met only this. */
	if (qp->connection->failed[SEND].completion ||
	    (hang && time_waited(q, qp->connection, refusal->event) >= LONG_WAIT))
		finding->rank = RANK_SEQUEL;
	else if (hang)
		hang->rank = RANK_SEQUEL;
	return cite(finding, qp->object.made, refusal->oldest);
}

static void judge_refusal(struct inquiry *q, const struct queue *queue)
{
	const struct qp *qp = queue->owner->kind == OBJECT_QP ? AS(qp, queue->owner) : NULL;
	const struct event *failed = queue->refusal.event;
	struct finding *finding = NULL;
	const char *detail;
	bool full;

	if (queue->retried)
		add_note(q, say(q, "%s refused %s that it took when tried again",
				object_name(q, queue->owner), counted(q, queue->retried, "post")));
	if (!failed || (qp && has_failed(qp, failed)))
		return;
	detail = malformed(q, queue, failed);
	full = !detail && (NUMBER(failed, error) == ENOMEM || NUMBER(failed, error) == ENOSPC);
	if (qp && !full && !detail)
		finding = check_state_for_post(q, qp, failed);
	if (qp && full && queue->direction == SEND)
		finding = send_queue_full(q, qp);
	else if (full)
		detail = say(q, "the receive queue, of %s, was full",
			     counted(q, queue->capacity, "request"));
	/* Filling a receive queue until it refuses is a way to find its size. */
	if (!finding && (!full || was_fatal(q, failed)))
		finding = cite(unexplained_call(q, failed, detail), queue->owner->made);
	if (finding && !finding->symptom)
		finding->symptom = failed_call(q, failed);
}

/* What the QPs of a CQ show. */
struct demand {
	/* Completions that must have been made; those passed over by later ones. */
	uint64_t due, skipped;
	/* Receives are among those not polled. */
	bool receives_missing;
	/* Its requests may not have completed at all. */
	bool troubled;
};

static void add_demand(struct inquiry *q, struct demand *demand, const struct qp *qp,
		       enum direction direction)
{
	demand->skipped += qp->queue[direction].skipped;
	demand->troubled |= !created_in_trace(&qp->object);
	for (guint i = 0; i < qp->connections->len; i++) {
		const struct connection *c = qp->connections->pdata[i];

		demand->due += direction == SEND ? c->signalled :
			       c->peer		 ? MAX(c->peer->delivered, c->received) :
						   c->received;
		demand->receives_missing |=
			direction == RECV && c->peer && c->peer->delivered > c->received;
		demand->troubled |= direction == SEND && c->signalled && qp->type == IBV_QPT_RC &&
				    !c->peer && !c->acknowledged;
		demand->troubled |= c->failed[SEND].completion || c->failed[RECV].completion ||
				    g_hash_table_contains(q->stuck, c);
	}
}

/* Few programs read the asynchronous event that reports an overrun, so count as well. */
static bool must_have_overrun(const struct cq *cq, const struct demand *demand)
{
	uint64_t capacity = cq->capacity;

	if (cq->capacity <= 0 || !cq->object.made || demand->troubled ||
	    !source_has_all(cq->object.source, EV(completion)) || demand->due <= cq->polled ||
	    demand->due <= capacity)
		return false;
	return demand->due - cq->polled > capacity || demand->skipped || cq->burst == capacity ||
	       (cq->polled == capacity && (cq->overfull || demand->receives_missing));
}

static struct finding *overrun(struct inquiry *q, const struct cq *cq, const char *detail)
{
	const struct event *error = cq->object.error;
	struct finding *finding = add_finding(
		q, CQ_OVERRUN,
		error		     ?:
			cq->overfull ?:
				       cq->object.made,
		say(q, "a completion queue%s %s%s",
		    cq->capacity > 0 ? say(q, " with room for %" PRId64, cq->capacity) : "",
		    error ? "overflowed" : "must have overflowed", detail),
		"Make the CQ as large as all the queues that feed it, or poll it before more "
		"requests are in flight than it holds.");

	if (error)
		finding->symptom = label_of(q, error, "event_type");
	return cite(finding, cq->object.made, cq->overfull);
}

/* A QP whose CQ overflows falls silent, and the sender sees only that. */
struct finding *check_peer_cq(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct cq *cq = peer ? peer->qp->cq[RECV] : NULL;
	uint64_t capacity = cq ? MAX(cq->capacity, 0) : 0;
	const struct event *end;

	if (!capacity || (!t->completion && !sender->awaited) || sender->messages <= capacity)
		return NULL;
	end = peer->ended ?: object_end(t->q->model, &peer->qp->object);
	if (!cq->object.error &&
	    (!source_has_all(cq->object.source, EV(completion)) || !created_in_trace(&cq->object) ||
	     (!peer->qp->srq && peer->receives <= MAX(peer->received, capacity)) ||
	     (t->count && known_before(end, t->suspects->post)) ||
	     (!t->completion && time_waited(t->q, sender, sender->awaited) < SHORT_WAIT) ||
	     (cq->polled != capacity && cq->burst != capacity &&
	      sender->delivered < peer->received + capacity)))
		return NULL;
	return overrun(
		t->q, cq,
		say(t->q,
		    ": QP %u stopped answering while %s sent it %s, of which it polled %" PRIu64,
		    peer->qp->number, qp_name(t->q, sender, peer),
		    counted(t->q, sender->messages, "message"), peer->received));
}

static void judge_cq(struct inquiry *q, const struct cq *cq, const struct demand *demand)
{
	const char *counts = "";

	if (!cq->object.error && !must_have_overrun(cq, demand))
		return;
	if (demand->due > cq->polled && source_has_all(cq->object.source, EV(completion)))
		counts = say(q, ": %s were due, and only %" PRIu64 " polled",
			     counted(q, demand->due, "completion"), cq->polled);
	overrun(q, cq, counts);
}

void judge_queues(struct inquiry *q)
{
	g_autoptr(GHashTable) demands = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	for (guint i = 0; i < q->model->qps->len; i++) {
		const struct qp *qp = q->model->qps->pdata[i];

		for (int direction = SEND; direction <= RECV; direction++) {
			judge_refusal(q, &qp->queue[direction]);
			if (!g_hash_table_contains(demands, qp->cq[direction]))
				g_hash_table_insert(demands, qp->cq[direction],
						    g_new0(struct demand, 1));
			add_demand(q, g_hash_table_lookup(demands, qp->cq[direction]), qp,
				   direction);
		}
	}
	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *object = q->objects->pdata[i];

		if (object->kind == OBJECT_CQ)
			judge_cq(q, AS(cq, object),
				 g_hash_table_lookup(demands, object) ?: &(struct demand){});
		else if (object->kind == OBJECT_SRQ || object->kind == OBJECT_WQ)
			judge_refusal(q, &AS(shared_queue, object)->queue);
	}
}
