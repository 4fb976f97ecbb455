// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* destroyed-work: the sends of a QP that is destroyed or reset get no completion, not even a flush. */
#include "explain/checks.h"
#include "explain/endings.h"

#define DESTROYED "{0} went without a completion when the process {4} {1}[, {2} among them]"

struct dropped {
	uint64_t sends, qps;
	/* The last of those QPs. */
	const struct connection *last;
	/* How many of them were reset, and not destroyed. */
	uint64_t resets;
	/* The last move to RTS of a QP that still uses the CQ, or NULL. */
	const struct event *last_connected;
	/* Something else may yet come to the CQ. */
	bool has_receives;
};

static const struct event *dropping_call(const struct connection *c)
{
	return c->reset ?: c->qp->object.freed;
}

static struct dropped dropped_from(const struct object_trouble *t)
{
	const GPtrArray *qps = indexed(t->q, QPS_OF_CQ, (uintptr_t)t->object, 0);
	struct dropped dropped = {};

	if (!fell_still(t->object->process) || object_end(t->q->model, t->object) ||
	    !source_has_all(t->object->source, EV(completion)) ||
	    !source_has_all(t->object->source, EV(completion_failed)))
		return dropped;
	for (guint i = 0; i < qps->len; i++) {
		const struct qp *qp = qps->pdata[i];
		const struct connection *c = qp->connection;

		if (!qp->object.freed)
			dropped.has_receives |= qp->srq || c->receives > c->received;
		if (!end_of(t->q, c) && c->sending &&
		    !known_before(c->sending, dropped.last_connected))
			dropped.last_connected = c->sending;
		if (!c->first_send && c->previous)
			c = c->previous;
		if (!dropping_call(c) || !c->dropped_sends || &qp->cq[SEND]->object != t->object ||
		    !created_in_trace(&qp->object))
			continue;
		dropped.sends += c->dropped_sends;
		dropped.qps++;
		dropped.resets += c->reset != NULL;
		if (!dropped.last || known_before(dropping_call(dropped.last), dropping_call(c)))
			dropped.last = c;
	}
	return dropped;
}

static struct finding *name_dropped(const struct dropped *dropped, const char *summary,
				    const char *fix)
{
	const struct connection *c = dropped->last;
	const char *verb = dropped->resets == dropped->qps ? "reset" : "destroyed or reset";

	return cite(found(dropping_call(c), summary, fix, COUNT(dropped->sends, "signalled send"),
			  dropped->qps > 1 ? COUNT(dropped->qps, "QP") : QP(c),
			  QP(dropped->qps > 1 ? c : NULL), DURATION(time_still(owner_of(c))),
			  STR(dropped->resets ? verb : "destroyed")),
		    c->awaited);
}

/*
 * Under a script or a parent of its own, nothing tells whether the process was killed. So it must
 * have connected again, and the command have failed as it ended.
 */
static bool failed_unseen(const struct process *process, const struct dropped *dropped)
{
	return process->lifetime.exit_status == RDMA_ABSENT && !process->job &&
	       process->source->end - process->lifetime.ended < SECOND && dropped->last &&
	       known_before(dropping_call(dropped->last), dropped->last_connected);
}

/* Servers drop a client's sends all the time, and then idle. So the wait must be for nothing else. */
struct finding *awaits_destroyed_work(struct object_trouble *t)
{
	const struct process *process = t->object->process;
	struct dropped dropped = dropped_from(t);
	bool spins = !strcmp(process->lifetime.state, "running");
	const struct channel *channel =
		model_object(t->q->model, NUMBER(t->object->made, channel), OBJECT_CHANNEL);
	bool may_be_cut_short = was_cut_short(process) || failed_unseen(process, &dropped);
	bool waits = ended_by_watchdog(process) ||
		     (may_be_cut_short && (spins || (channel && channel->sleep)));

	if (!dropped.sends || !waits || process->listens ||
	    (dropped.has_receives && !ended_by_watchdog(process)) ||
	    process->last_send > dropping_call(dropped.last)->time || is_explained(t->q, process))
		return NULL;
	return name_dropped(
		&dropped, DESTROYED "; it then posted and polled nothing for {3}",
		"Before destroying or resetting a QP, move it to ERR and poll until every request has been flushed. "
		"Or take back its requests' buffers and credits at that call.");
}

struct finding *destroyed_work(struct object_trouble *t)
{
	struct dropped dropped = dropped_from(t);

	return dropped.sends ? name_dropped(&dropped, DESTROYED, NULL) : NULL;
}
