// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* peer-qp-missing where the right QP was named: it was not ready, or it was gone. */
#include "families.h"

#define READY_FIX "Have the peer move its QP to RTR, and say so, before anything is sent to it."
#define GONE_FIX                                                                        \
	"Find out why the peer ended. If it was done, have the two ends agree on that " \
	"before either closes its QP or exits."

static const char *how_it_ended(struct inquiry *q, const struct event *end)
{
	if (event_is(end, EV(destroy_qp)))
		return "was destroyed";
	if (event_is(end, EV(close_device)))
		return "went when its device was closed";
	return say(q, "was moved to %s", state_name(NUMBER(end, qp_state)));
}

static const struct event *end_of(struct inquiry *q, const struct connection *connection)
{
	return connection->ended ?: object_end(q->model, &connection->qp->object);
}

static struct finding *missing(struct inquiry *q, const struct connection *sender,
			       const struct connection *peer, const char *what, const char *fix)
{
	const struct event *culprit = sender->failed[SEND].completion ?:
					      sender->awaited	      ?:
									sender->first_send;
	struct finding *finding = add_finding(
		q, PEER_QP_MISSING, culprit,
		say(q, "QP %u sends to %s, %s", sender->qp->number, qp_name(q, peer, sender), what),
		fix);

	if (peer->qp->object.process != sender->qp->object.process) {
		finding->rank = RANK_SEQUEL;
		finding->follows = peer->qp->object.process;
	}
	return cite(finding, sender->ready);
}

struct finding *peer_not_ready(struct inquiry *q, const struct connection *sender,
			       const struct connection *target)
{
	struct finding *refused = g_hash_table_lookup(q->refused_qps, target->qp);
	const struct event *end = end_of(q, target);

	if (refused)
		return refused;
	if (known_before(end, sender->first_send))
		return cite(missing(q, sender, target,
				    say(q, "which %s before", how_it_ended(q, end)), GONE_FIX),
			    end);
	if (target->ready || !target->qp->object.made ||
	    !source_has_all(target->qp->object.source, EV(modify_qp)))
		return NULL;
	return cite(missing(q, sender, target,
			    say(q, "which never got past %s and so drops every packet",
				target->initialised ? "INIT" : "RESET"),
			    READY_FIX),
		    target->initialised ?: target->qp->object.made);
}

/* Whether something of the peer's came in time to be the cause. */
static bool came_in_time(struct trouble *t, const struct event *event)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct event *post =
		t->completion ? t->count ? t->suspects->post : NULL : sender->awaited;
	int64_t likely = likely_time(sender, peer, event), waited;

	if (!t->completion) {
		waited = time_waited(t->q, sender, post);
		return waited >= (known_before(event, post) ? SHORT_WAIT : LONG_WAIT) &&
		       likely <= post->time + waited / 2;
	}
	if (earliest_time(sender, peer, event) > t->completion->time)
		return false;
	/* If nothing ever got through, a peer that left near the failure only gave up as well. */
	return sender->acknowledged || !post || same_clock(event, post) ||
	       likely <= post->time + (t->completion->time - post->time) / 2;
}

static struct finding *check_vanished(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct object *qp = &peer->qp->object;
	bool nearby = host_device_of(t->q->model, sender) == host_device_of(t->q->model, peer);
	union event_buffer last = {};

	if (qp->process == sender->qp->object.process || qp->source->incomplete ||
	    !qp->source->recorded[EV(destroy_qp)] || (!nearby && !sender->acknowledged))
		return NULL;
	event_init(&last.event, EV(untraced));
	last.event.source = qp->source;
	last.event.time = qp->process->last_seen;
	if (!came_in_time(t, &last.event) ||
	    (!t->completion && time_waited(t->q, sender, sender->awaited) < LONG_WAIT))
		return NULL;
	return cite(
		missing(t->q, sender, peer,
			say(t->q,
			    "whose events stop with that QP still open: the process seems to have "
			    "exited or been killed%s",
			    nearby ? "" : ", though a broken link would look the same"),
			GONE_FIX),
		peer->sending ?: peer->ready);
}

/* A last request that arrived, or met an orderly disconnection, is no hang. */
static bool hangs(const struct connection *sender)
{
	if (!sender->awaited || sender->qp->object.process->disconnected ||
	    sender->awaited->source->incomplete)
		return false;
	return !takes_a_receive(NUMBER(sender->awaited, opcode)) ||
	       sender->peer->received < sender->messages;
}

struct finding *check_peer_present(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct event *end, *post = t->count ? t->suspects->post : NULL;
	struct inquiry *q = t->q;

	if (!peer || peer == sender || (!t->completion && !hangs(sender)))
		return NULL;
	if (t->completion && !sender->acknowledged && peer->ready && !peer->ready->type->is_live &&
	    known_before(post, peer->ready))
		return cite(missing(q, sender, peer,
				    "which reached RTR only after the request was posted",
				    READY_FIX),
			    peer->ready);
	end = end_of(q, peer);
	if (!end)
		return check_vanished(t);
	if (!came_in_time(t, end)) {
		rule_out(t, "a peer that was gone");
		return NULL;
	}
	return cite(missing(q, sender, peer,
			    say(q, "which %s%s", how_it_ended(q, end),
				known_before(end, post) ? " before the request was posted" :
				same_clock(end, sender->ready ?: end) ?
							  " before it had answered" :
							  ", by all signs before it had answered"),
			    GONE_FIX),
		    end);
}
