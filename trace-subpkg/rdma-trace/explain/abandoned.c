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

/* Whether most of its job was left waiting. One rank may well outlive the rest, to save results. */
static bool most_ranks_wait(const struct wait_trouble *t, const struct job *job)
{
	guint waiting = 0;

	for (guint i = 0; i < job->processes->len; i++)
		waiting += outcome_of(t, job->processes->pdata[i])->ending != FINISHED &&
			   fell_still(job->processes->pdata[i]);
	return 2 * waiting > job->processes->len;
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
		       (ended_by_watchdog(waiter) || most_ranks_wait(t, waiter->job));
	if (is_owed_answer(c))
		return was_cut_short(waiter) || waiter->lifetime.exit_status < 0;
	return ended_by_watchdog(waiter) && !(in_order && is_idle_server(c));
}

static void add_if_abandoned(const struct wait_trouble *t, const struct connection *c,
			     const struct connection *peer)
{
	struct process *waiter = owner_of(c), *other = peer ? owner_of(peer) : NULL;
	const struct outcome *outcome = outcome_of(t, waiter);
	int64_t gone, before, after;

	if (!other || other == waiter || !other->noted || other->dump ||
	    outcome->ending == FINISHED || outcome->ending == CRASHED || outcome->saw_error ||
	    outcome->fault || !fell_still(waiter) || end_of(t->q, c) || !has_room(c) ||
	    !source_has_all(c->qp->object.source, EV(completion)))
		return;
	/* With a message to poll, it does not wait for one. A send that hangs has its own finding. */
	if ((c->peer && peer->delivered > c->received) || g_hash_table_contains(t->q->stuck, c))
		return;
	gone = time_gone(t->q, c, peer);
	after = last_alive(waiter) - gone;
	before = time_still(waiter) - after;
	/* It did not carry on without the peer, nor had it hung for most of the time before. */
	if (gone == RDMA_ABSENT || after < LONG_WAIT || before < -LONG_WAIT ||
	    (before > after && !broke_off(t, other)) || !was_due(t, c, peer))
		return;
	wait_insert(t->graph, (struct wait){ waiter, other, WAIT_ABANDONED, gone, c, peer });
}

void add_abandoned_waits(const struct wait_trouble *t)
{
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
