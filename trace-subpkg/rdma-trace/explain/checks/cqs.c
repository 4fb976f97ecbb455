// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A CQ was too small, or nobody took its completions: cq-overrun, cq-not-drained. */
#include "explain/checks.h"
#include "explain/endings.h"

/* How many completions the QPs of a CQ have asked for. */
struct cq_demand {
	/* Completions that must have been made, and those that a later completion skipped. */
	uint64_t due, skipped;
	/* Some of the completions that were not polled are of receives. */
	bool receives_missing;
	/* A QP failed or is stuck, so its requests may never have completed. */
	bool troubled;
};

static void add_demand(const struct inquiry *q, struct cq_demand *demand, const struct qp *qp,
		       enum direction direction)
{
	demand->skipped += qp->queue[direction].skipped;
	demand->troubled |= !created_in_trace(&qp->object);
	for (guint i = 0; i < qp->connections->len; i++) {
		const struct connection *c = qp->connections->pdata[i];
		uint64_t delivered = c->peer ? c->peer->delivered : 0;

		demand->due += direction == SEND ? c->signalled : MAX(delivered, c->received);
		demand->receives_missing |= direction == RECV && delivered > c->received;
		demand->troubled |= direction == SEND && c->signalled && qp->type == IBV_QPT_RC &&
				    !c->peer && !c->acknowledged;
		demand->troubled |= has_error(c) || g_hash_table_contains(q->stuck, c);
	}
}

static struct cq_demand demand_on(const struct inquiry *q, const struct cq *cq)
{
	const GPtrArray *qps = indexed(q, QPS_OF_CQ, (uintptr_t)cq, 0);
	struct cq_demand demand = {};

	for (guint i = 0; i < qps->len; i++)
		for (int direction = SEND; direction <= RECV; direction++)
			if (AS(qp, qps->pdata[i])->cq[direction] == cq)
				add_demand(q, &demand, qps->pdata[i], direction);
	return demand;
}

/* Few programs read the asynchronous event that reports an overrun, so count as well. */
static bool must_have_overrun(const struct cq *cq, const struct cq_demand *demand)
{
	uint64_t capacity = cq->capacity;

	if (cq->capacity <= 0 || !cq->object.made || demand->troubled ||
	    !source_has_all(cq->object.source, EV(completion)) || demand->due <= cq->polled ||
	    demand->due <= capacity)
		return false;
	return demand->due - cq->polled > capacity || demand->skipped || cq->burst == capacity ||
	       (cq->polled == capacity && (cq->overfull || demand->receives_missing));
}

/* What the findings of an overrun share: the culprit, the first words, and facts 0 and 1. */
#define OVERRUN_FACTS(cq)                                       \
	INT((cq)->capacity > 0 ? (cq)->capacity : RDMA_ABSENT), \
		PHRASE((cq)->object.error ? "overflowed" : "must have overflowed")
#define OVERRAN "a completion queue[ with room for {0}] {1}"

static const struct event *overrun_sign(const struct cq *cq)
{
	return cq->object.error ?: cq->overfull ?: cq->object.made;
}

static struct finding *cite_overrun(struct finding *finding, const struct cq *cq)
{
	finding->symptom = cq->object.error;
	return cite(finding, cq->object.made, cq->overfull);
}

struct finding *cq_overran(struct object_trouble *t)
{
	const struct cq *cq = AS(cq, t->object);
	struct cq_demand demand = demand_on(t->q, cq);
	bool counted = demand.due > cq->polled && source_has_all(cq->object.source, EV(completion));

	if (!cq->object.error && !must_have_overrun(cq, &demand))
		return NULL;
	return cite_overrun(found(overrun_sign(cq), OVERRAN "[: {2} were due, and only {3} polled]",
				  OVERRUN_FIX, OVERRUN_FACTS(cq),
				  COUNT(counted ? (int64_t)demand.due : RDMA_ABSENT, "completion"),
				  INT(cq->polled)),
			    cq);
}

/* A QP whose CQ overflows falls silent, and the sender sees only that. */
struct finding *peer_cq_overran(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct cq *cq = peer ? peer->qp->cq[RECV] : NULL;
	uint64_t capacity = cq ? MAX(cq->capacity, 0) : 0;

	if (!capacity || (!t->completion && !sender->awaited) || sender->messages <= capacity)
		return NULL;
	if (!cq->object.error &&
	    (!source_has_all(cq->object.source, EV(completion)) || !created_in_trace(&cq->object) ||
	     (!peer->qp->srq && peer->receives <= MAX(peer->received, capacity)) ||
	     (t->count && known_before(end_of(t->q, peer), t->suspects->post)) ||
	     (!t->completion && time_waited(t->q, sender, sender->awaited) < SHORT_WAIT) ||
	     (cq->polled != capacity && cq->burst != capacity &&
	      sender->delivered < peer->received + capacity)))
		return NULL;
	return cite_overrun(
		found(overrun_sign(cq),
		      OVERRAN
		      ": {2} stopped answering while {3} sent it {4}, of which it polled {5}",
		      OVERRUN_FIX, OVERRUN_FACTS(cq), QP(peer), QP(sender),
		      COUNT(sender->messages, "message"), INT(peer->received)),
		cq);
}

static bool wants_solicited(const struct cq *cq)
{
	return NUMBER(cq->armed, solicited_only) > 0;
}

/* Whether the completion that the connection left would not wake the sleeper even if it came now. */
static bool is_unsolicited(const struct cq *cq, const struct connection *c,
			   const struct event *post)
{
	return wants_solicited(cq) &&
	       (post == c->awaited || !c->peer->last_message ||
		!(NUMBER(c->peer->last_message, send_flags) & IBV_SEND_SOLICITED));
}

/* A program may sleep on one CQ and poll its send CQ later, or wake only for solicited messages. */
static bool left_on_purpose(const struct inquiry *q, const struct cq *cq, bool in_epoll,
			    bool unsolicited)
{
	const GPtrArray *objects = objects_of(q, cq->object.process);

	/* In epoll it waits on several, and on each that has woken it before. */
	for (guint i = 0; !cq->armed && !(in_epoll && cq->last_event) && i < objects->len; i++) {
		const struct cq *other = objects->pdata[i];

		if (other->object.kind == OBJECT_CQ && other->armed &&
		    NUMBER(other->object.made, channel) == NUMBER(cq->object.made, channel))
			return true;
	}
	return unsolicited && cq->last_event;
}

/* Whether the oldest send that was not polled must have completed, one way or the other. */
static bool send_is_done(const struct inquiry *q, const struct connection *c, int64_t waited)
{
	const struct rdma_core_verbs_modify_qp *a = attributes(c);
	const struct connection *peer = c->peer;
	bool message = takes_a_receive(NUMBER(c->awaited, opcode));

	if (c->qp->type == IBV_QPT_UD || c->qp->type == IBV_QPT_UC)
		return true;
	/* The checks of a stall found nothing wrong with this peer. */
	if (peer && peer->ready && !end_of(q, peer) &&
	    (c->acknowledged || same_clock(peer->ready, c->awaited)))
		return !message || peer->received >= c->messages ||
		       (!peer->qp->srq && peer->receives >= c->messages);
	/* A device may wait four times as long as it is asked to. retry_cnt 7 and timeout 0 may never end. */
	return ack_timeout(c) && a->retry_cnt >= 0 && a->retry_cnt < 7 && !message &&
	       waited > 4 * ack_timeout(c) * (a->retry_cnt + 1);
}

/* The post of a request that left a completion in the CQ without waking the sleeper, or NULL. */
static const struct event *left_in(const struct inquiry *q, const struct cq *cq,
				   const struct connection *c, int64_t until, bool has_unread_event)
{
	const struct connection *peer = c->peer;
	union event_buffer last_send;

	if (has_error(c) || has_error(peer) || g_hash_table_contains(q->stuck, c))
		return NULL;
	if (c->qp->cq[SEND] == cq && c->awaited && send_is_done(q, c, until - c->awaited->time) &&
	    (!cq->armed || has_unread_event ||
	     (!wants_solicited(cq) && known_before(c->awaited, cq->armed))))
		return c->awaited;
	if (c->qp->cq[RECV] != cq || !peer || peer->delivered <= c->received ||
	    !created_in_trace(&c->qp->object))
		return NULL;
	event_at(&last_send, peer->qp->object.source, owner_of(peer)->last_send);
	return likely_time(c, peer, &last_send.event) < until - SHORT_WAIT ? peer->first_send :
									     NULL;
}

/* A wait for a completion event. A wait in epoll has no event, and only the recorder sees it. */
struct sleep {
	const struct event *call;
	/* 0 if there is no such wait. */
	int64_t since;
	bool has_unread_event;
	/* It sleeps in some other call, such as poll or select, and nothing shows on what. */
	bool is_unseen;
};

static struct sleep sleep_on(const struct inquiry *q, const struct channel *channel)
{
	const struct process *process = channel->object.process;
	const struct noted_event_file *file =
		event_file_of(process, NUMBER(channel->object.made, fd));
	int64_t awaited = noted_time(process->host, file->awaited_ns);

	/* A thread may sleep for ever while the others poll and carry on. */
	if (channel->sleep)
		return (struct sleep){ channel->sleep,
				       was_fatal(q, channel->sleep) ? channel->sleep->time : 0 };
	if (!process->has_armed || !fell_still(process) || channel->object.freed)
		return (struct sleep){};
	if (!awaited && (file->unread_ns || strcmp(process->lifetime.state, "sleeping") != 0))
		return (struct sleep){};
	/* A loop with a time-out is not found in epoll at every look, so its last work counts. */
	return (struct sleep){ NULL, last_alive(process) - time_still(process), file->unread_ns,
			       !awaited };
}

/* The process armed the CQ after the message was sent, and did no work once it had. */
static bool armed_too_late(const struct cq *cq, const struct connection *c,
			   const struct event *post)
{
	const struct event *message = post != c->awaited ? c->peer->last_message : NULL;

	return cq->armed && message && !is_unsolicited(cq, c, post) &&
	       cq->armed->time >= cq->object.process->last_progress &&
	       likely_time(c, c->peer, message) != RDMA_ABSENT &&
	       likely_time(c, c->peer, message) < cq->armed->time;
}

static struct finding *asleep(const struct cq *cq, struct sleep sleep, const struct connection *c,
			      const struct event *post, int64_t until)
{
	const char *why =
		"the CQ was armed only after that completion came, and not polled to its end afterwards";
	const char *fix =
		"After each ibv_req_notify_cq, poll until the CQ is empty, and only then wait: "
		"an event comes only for a completion that is added later.";
	const char *how = sleep.is_unseen ? "the process slept" : "the process slept in epoll";
	struct finding *finding;

	if (!cq->armed) {
		why = cq->last_event ? "the CQ was not armed again after its last event" :
				       "the CQ was never armed";
		fix = "Call ibv_req_notify_cq before each wait, and then poll until the CQ is empty.";
	} else if (sleep.has_unread_event) {
		why = "an event lies unread in its channel";
		fix = "After each wake-up, call ibv_get_cq_event until it fails with EAGAIN, and poll "
		      "each CQ that it names: an edge-triggered epoll wakes only once for several events.";
	} else if (is_unsolicited(cq, c, post)) {
		why = "the CQ was armed for solicited completions only";
		fix = "Pass 0 for solicited_only, or have the peer send with IBV_SEND_SOLICITED.";
	}
	finding = found(sleep.call	       ?:
				cq->armed      ?:
				cq->last_event ?:
						 cq->object.made,
			"{3} for {0} on a CQ that holds a completion of {1}: {2}", fix,
			DURATION(until - sleep.since), QP(c), PHRASE(why),
			PHRASE(sleep.call ? "ibv_get_cq_event slept" : how));
	return cite(finding, post, cq->armed ?: cq->last_event);
}

struct finding *cq_not_drained(struct object_trouble *t)
{
	const struct cq *cq = AS(cq, t->object);
	const struct channel *channel =
		model_object(t->q->model, NUMBER(cq->object.made, channel), OBJECT_CHANNEL);
	const GPtrArray *qps = indexed(t->q, QPS_OF_CQ, (uintptr_t)cq, 0);
	struct source *source = cq->object.source;
	struct sleep sleep = channel ? sleep_on(t->q, channel) : (struct sleep){};
	union event_buffer begun;

	if (!sleep.since || !created_in_trace(&cq->object) ||
	    !source_has_all(source, EV(completion)) || !source_has_all(source, EV(req_notify_cq)) ||
	    !source_has_all(source, EV(get_cq_event)))
		return NULL;
	event_at(&begun, source, sleep.since);
	for (guint i = 0; i < qps->len; i++) {
		const struct connection *c = AS(qp, qps->pdata[i])->connection;
		int64_t until = sleep.since + time_waited(t->q, c, &begun.event);
		const struct event *post;

		if (sleep.call && channel->interrupted)
			until = MIN(until, channel->interrupted->time);
		if (!sleep.call)
			until = MIN(until, last_alive(cq->object.process));
		post = until - sleep.since >= LONG_WAIT ?
			       left_in(t->q, cq, c, until, sleep.has_unread_event) :
			       NULL;
		if (post && (!sleep.is_unseen || armed_too_late(cq, c, post)))
			return left_on_purpose(t->q, cq, !sleep.call, is_unsolicited(cq, c, post)) ?
				       NULL :
				       asleep(cq, sleep, c, post, until);
	}
	return NULL;
}
