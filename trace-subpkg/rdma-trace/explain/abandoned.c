// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Who waits for a message from a peer that has gone. An idle server has receives posted too, so
 * unless the peer broke off in mid-work, something else must show that a message was due.
 */
#include <signal.h>

#include "endings.h"
#include "model/on_demand.h"
#include "waits.h"

/* When the peer's end of the connection went, by our clock; or RDMA_ABSENT. */
static int64_t time_gone(const struct inquiry *q, const struct connection *c,
			 const struct connection *peer)
{
	const struct event *end = end_of(q, peer);
	int64_t ended = owner_of(peer)->lifetime.ended;
	union event_buffer room;

	if (!end && !ended)
		return RDMA_ABSENT;
	return likely_time(c, peer, end ?: event_at(&room, peer->qp->object.source, ended));
}

static bool has_room(const struct connection *c)
{
	return c->qp->srq ? c->qp->srq->unused.post != NULL :
			    c->receives > c->received && !c->first_flush;
}

/* It spoke first, and has had fewer answers than it sent messages. */
static bool is_owed_answer(const struct connection *c)
{
	return created_in_trace(&c->qp->object) && c->first_send && c->messages > c->received &&
	       (!c->received || c->first_send->time < c->first_received);
}

/* It has answered all that it was asked. */
static bool is_idle_server(const struct connection *c)
{
	return !is_owed_answer(c) &&
	       (owner_of(c)->listens || (c->received && c->messages >= c->received));
}

static bool broke_off(const struct wait_trouble *t, const struct process *peer)
{
	const struct outcome *outcome = outcome_of(t, peer);

	if (outcome->ending == CRASHED && peer->lifetime.signal != SIGKILL)
		return true;
	return outcome->fault || (outcome->ending >= GAVE_UP && time_still(peer) < LONG_WAIT);
}

/* One rank may well outlive the rest, to save results. */
static bool most_ranks_wait(const struct wait_trouble *t, const struct process *rank)
{
	return 2 * outcome_of(t, rank)->ranks_left_waiting > rank->job->processes->len;
}

static void count_waiting_ranks(const struct wait_trouble *t, const struct job *job)
{
	size_t waiting = 0;

	for (guint i = 0; i < job->processes->len; i++)
		waiting += outcome_of(t, job->processes->pdata[i])->ending != FINISHED &&
			   fell_still(job->processes->pdata[i]);
	for (guint i = 0; i < job->processes->len; i++)
		outcome_of(t, job->processes->pdata[i])->ranks_left_waiting = waiting;
}

static bool was_due(const struct wait_trouble *t, const struct connection *c,
		    const struct connection *peer)
{
	const struct process *waiter = owner_of(c), *other = owner_of(peer);
	bool in_order = end_of(t->q, peer) || !other->lifetime.exit_status;

	if (broke_off(t, other) || receives_on_demand(c))
		return true;
	/* The messages of a job's libraries are not in pairs. */
	if (waiter->job)
		return !other->lifetime.exit_status && !end_of(t->q, peer) &&
		       (ended_by_watchdog(waiter) || most_ranks_wait(t, waiter));
	/* A sender of a stream may have receives that it never needs, and fail for its own reasons. */
	if (is_owed_answer(c))
		return waiter->lifetime.exit_status < 0 || c->received || c->messages == 1;
	/* A server has closed the connection of a client. */
	if (other->listens && !waiter->listens && end_of(t->q, peer))
		return was_cut_short(waiter);
	return ended_by_watchdog(waiter) && !(in_order && is_idle_server(c));
}

/* Until when it may have waited on the connection; 0 if it did not. */
static int64_t end_of_wait(const struct wait_trouble *t, const struct connection *c)
{
	const struct process *waiter = owner_of(c);
	const struct outcome *outcome = outcome_of(t, waiter);
	const struct event *end = end_of(t->q, c);

	if (outcome->saw_error || outcome->fault || !fell_still(waiter) || !has_room(c) ||
	    c->qp->object.is_direct || !source_has_all(c->qp->object.source, EV(completion)) ||
	    (outcome->ending == CRASHED && waiter->lifetime.signal != SIGKILL))
		return 0;
	/* A program that times out may clean up before it exits. */
	if (end)
		return waiter->lifetime.exit_status > 0 ? event_begun(end) : 0;
	return last_alive(waiter);
}

static void add_if_abandoned(const struct wait_trouble *t, const struct connection *c,
			     const struct connection *peer)
{
	struct process *waiter = owner_of(c), *other = peer ? owner_of(peer) : NULL;
	int64_t until = end_of_wait(t, c), gone, before, after;

	if (!other || other == waiter || !other->noted || other->dump || !until)
		return;
	/* With a message to poll, it does not wait for one. A send that hangs has its own finding. */
	if ((c->peer && peer->delivered > c->received) || g_hash_table_contains(t->q->stuck, c))
		return;
	gone = time_gone(t->q, c, peer);
	after = until - gone;
	before = gone - (last_alive(waiter) - time_still(waiter));
	/* It did not carry on without the peer, nor had it hung for most of the time before. */
	if (gone == RDMA_ABSENT || after < LONG_WAIT || before < -LONG_WAIT ||
	    (before > after && !broke_off(t, other)) || !was_due(t, c, peer))
		return;
	wait_insert(t->graph, (struct wait){ waiter, other, WAIT_ABANDONED, gone, c, peer });
	/* It was killed because it waited. */
	if (outcome_of(t, waiter)->ending == CRASHED)
		outcome_of(t, waiter)->ending = CUT_OFF;
}

void add_abandoned_waits(const struct wait_trouble *t)
{
	for (guint i = 0; i < t->q->model->jobs->len; i++)
		count_waiting_ranks(t, t->q->model->jobs->pdata[i]);
	for (guint i = 0; i < t->q->model->qps->len; i++) {
		const struct connection *c = AS(qp, t->q->model->qps->pdata[i])->connection;
		GHashTableIter iterator;
		void *to;

		add_if_abandoned(t, c, c->peer);
		if (!c->destinations)
			continue;
		g_hash_table_iter_init(&iterator, c->destinations);
		while (g_hash_table_iter_next(&iterator, NULL, &to)) {
			const struct connection *target = datagram_target(t->q, c, to);

			if (!target)
				continue;
			add_if_abandoned(t, c, target);
			add_if_abandoned(t, target, c);
		}
	}
}
