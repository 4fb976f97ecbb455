// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posts that a full queue refused: send-queue-full. */
#include "explain/checks.h"

/* A program that has retried this many refused posts uses the refusal for flow control. */
#define HABIT 8

static const struct qp *full_send_queue(const struct post_trouble *t)
{
	if (t->queue->direction != SEND || queue_refusal_reason(t->queue) != REFUSED_FULL)
		return NULL;
	return AS(qp, t->queue->owner);
}

struct finding *posted_later(struct post_trouble *t)
{
	return found(t->queue->owner->made, "{0} refused {1}, and took more once there was room",
		     NULL, OBJECT(t->queue->owner), COUNT(t->queue->retried, "post"));
}

/* The trace ended while such a program waited to retry. posted_later() gives the note. */
struct finding *waits_for_room(struct post_trouble *t)
{
	if (!full_send_queue(t) || t->queue->retried < HABIT || !t->queue->refusal.signalled)
		return NULL;
	return found(t->event, NULL, NULL);
}

/* The process did more work later, on another queue. */
struct finding *drained_later(struct post_trouble *t)
{
	const struct qp *qp = full_send_queue(t);

	if (!qp || !t->queue->refusal.signalled || qp->connection->awaited ||
	    has_error(qp->connection) || was_fatal(t->q, t->event) ||
	    !source_has_all(t->event->source, EV(completion)))
		return NULL;
	return found(t->event,
		     "{0}'s send queue was full once; the process drained it and carried on", NULL,
		     QP(qp->connection));
}

struct finding *send_queue_full(struct post_trouble *t)
{
	const struct qp *qp = full_send_queue(t);
	const struct refusal *refusal = &t->queue->refusal;
	const struct restarts *restarts = &t->queue->restarts;
	int64_t size = t->queue->capacity, batch = NUMBER(t->event, batch);
	const char *why = NULL;
	const char *fix =
		"Poll for completions before posting more, keeping count of the requests in "
		"flight, or create the QP with a larger max_send_wr.";
	struct finding *finding, *hang;

	if (!qp)
		return NULL;
	if (size && batch > size) {
		why = "one batch had {4}";
	} else if (refusal->depth && !refusal->signalled) {
		why = "none of the {5} in it was signalled, so no completion can free it";
		fix = "Set IBV_SEND_SIGNALED on a request now and then, well before the queue is full, and poll its completion.";
	} else if (refusal->depth && source_has_all(t->event->source, EV(completion))) {
		why = "no completion had been polled for the last {5}";
	}
	finding = found(
		t->event, "{0}'s send queue[ of {1}] was full when wr_id {2} was posted[: {3}]",
		fix, QP(qp->connection), COUNT(size ?: RDMA_ABSENT, "request"),
		COUNT(NUMBER(t->event, wr_id), NULL), PHRASE(why), INT(batch), INT(refusal->depth),
		COUNT(restarts->count, "time"), COUNT(NUMBER(restarts->repeat, wr_id), NULL));
	if (restarts->count) {
		finding->more =
			". A chain that had been accepted in part was posted again from its head, wr_id {7}, and not from bad_wr, {6}";
		finding->first_fix =
			"Retry from bad_wr: the requests before it are posted, and a retry from the head sends them again. ";
	}
	/* Stuck requests fill any queue, so this is an effect, unless the program gave up at once. */
	hang = g_hash_table_lookup(t->q->stuck, qp->connection);
	finding->is_effect = qp->connection->failed[SEND].completion ||
			     (hang && time_waited(t->q, qp->connection, t->event) >= LONG_WAIT);
	if (!finding->is_effect)
		finding->explains = hang;
	return cite(finding, qp->object.made, refusal->oldest, restarts->repeat);
}
