// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* peer-qp-missing where the right QP was named: it was not ready, or it was gone. */
#include "explain/checks.h"

#define READY_FIX "Have the peer move its QP to RTR, and say so, before anything is sent to it."
#define GONE_FIX                                                                        \
	"Find out why the peer ended. If it was done, have the two ends agree on that " \
	"before either closes its QP or exits."

static const char *how_it_ended(const struct event *end)
{
	if (event_is(end, EV(destroy_qp)))
		return "was destroyed";
	return event_is(end, EV(close_device)) ? "went when its device was closed" :
						 "was moved to {4}";
}

/* `what` and `detail` are phrases. They may use {4}, the state that `proof` has. */
static struct finding *missing(const struct send_trouble *t, const struct connection *peer,
			       const char *what, const char *detail, const char *fix,
			       const struct event *proof)
{
	const struct connection *sender = t->sender;
	struct finding *finding =
		found(sender->failed[SEND].completion ?:
			      sender->awaited	      ?:
							sender->first_send,
		      "{0} sends to {1}, which {2}{3}", fix, QP(sender), QP(peer), PHRASE(what),
		      PHRASE(detail), STATE(NUMBER(proof, qp_state)));

	if (owner_of(peer) != owner_of(sender)) {
		finding->is_effect = true;
		finding->follows = owner_of(peer);
	}
	return cite(finding, sender->ready, proof);
}

struct finding *target_not_ready(struct send_trouble *t, const struct connection *target)
{
	struct finding *refused = g_hash_table_lookup(t->q->refused_qps, target->qp);
	const struct event *end = end_of(t->q, target);

	if (refused)
		return refused;
	if (is_xrc_target(target))
		return NULL;
	if (known_before(end, t->sender->first_send))
		return missing(t, target, how_it_ended(end), " before", GONE_FIX, end);
	if (target->ready || !target->qp->object.made ||
	    !source_has_all(target->qp->object.source, EV(modify_qp)))
		return NULL;
	return missing(t, target,
		       target->initialised ? "never got past INIT" : "never got past RESET",
		       " and so drops every packet", READY_FIX,
		       target->initialised ?: target->qp->object.made);
}

static const struct event *first_suspect(const struct send_trouble *t)
{
	return t->count ? t->suspects->post : NULL;
}

/* Whether the peer's event came early enough to have caused the silence. */
static bool came_in_time(struct send_trouble *t, const struct event *event)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	const struct event *post = t->completion ? first_suspect(t) : sender->awaited;
	int64_t likely = likely_time(sender, peer, event), waited;

	if (!t->completion) {
		waited = time_waited(t->q, sender, post);
		return waited >= (known_before(event, post) ? SHORT_WAIT : LONG_WAIT) &&
		       likely <= post->time + waited / 2;
	}
	if (earliest_time(t->q, sender, peer, event) > t->completion->time)
		return false;
	/* If nothing ever got through, a peer that left near the failure only gave up as well. */
	return sender->acknowledged || !post || same_clock(event, post) ||
	       likely <= post->time + (t->completion->time - post->time) / 2;
}

/* A last request does not hang if it arrived, or if the connection was closed in order. */
static bool hangs(const struct connection *sender)
{
	if (!sender->awaited || owner_of(sender)->disconnected ||
	    sender->awaited->source->incomplete)
		return false;
	return !takes_a_receive(NUMBER(sender->awaited, opcode)) ||
	       sender->peer->received < sender->messages;
}

/* The peer, if it is traced and gave no answer. */
static const struct connection *silent_peer(const struct send_trouble *t)
{
	const struct connection *peer = t->sender->peer;

	if (!peer || peer == t->sender || is_xrc_target(peer) || has_timed_out(peer))
		return NULL;
	return t->completion || hangs(t->sender) ? peer : NULL;
}

struct finding *peer_ready_late(struct send_trouble *t)
{
	const struct connection *peer = silent_peer(t);

	if (!peer || !t->completion || t->sender->acknowledged || !peer->ready ||
	    event_is(t->completion, EV(direct_error)) || peer->ready->type->is_live ||
	    !known_before(first_suspect(t), peer->ready))
		return NULL;
	return missing(t, peer, "reached RTR only after the request was posted", NULL, READY_FIX,
		       peer->ready);
}

struct finding *peer_ended(struct send_trouble *t)
{
	const struct connection *peer = silent_peer(t);
	const struct event *end = peer ? end_of(t->q, peer) : NULL;
	const char *when = ", by all signs before it had answered";

	if (!end)
		return NULL;
	if (!came_in_time(t, end)) {
		t->ruled_out |= OUT_PEER_GONE;
		return NULL;
	}
	if (known_before(end, first_suspect(t)) && !event_is(first_suspect(t), EV(direct_error)))
		when = " before the request was posted";
	else if (same_clock(end, t->sender->ready ?: end))
		when = " before it had answered";
	return missing(t, peer, how_it_ended(end), when, GONE_FIX, end);
}

/* The ends of a cancelled job die at nearly the same time, so only the wait after that counts. */
static int64_t waited_after(const struct send_trouble *t, const struct event *gone)
{
	const struct connection *sender = t->sender;

	return time_waited(t->q, sender, sender->awaited) -
	       MAX(likely_time(sender, sender->peer, gone) - sender->awaited->time, 0);
}

struct finding *peer_vanished(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = silent_peer(t);
	const struct object *qp;
	union event_buffer last;
	const struct event *gone;
	bool nearby;

	if (!peer || end_of(t->q, peer) || peer_lived_on(t))
		return NULL;
	qp = &peer->qp->object;
	nearby = host_device_of(t->q->model, sender) == host_device_of(t->q->model, peer);
	if (qp->process == owner_of(sender) || qp->source->incomplete ||
	    !qp->source->recorded[EV(destroy_qp)] || (!nearby && !sender->acknowledged))
		return NULL;
	/* The target of reads and writes lives long after its last event. */
	gone = event_at(
		&last, qp->source,
		MAX(qp->process->last_seen, t->completion ? 0 : qp->process->lifetime.ended));
	if (!came_in_time(t, gone) || (!t->completion && waited_after(t, gone) < LONG_WAIT))
		return NULL;
	return missing(
		t, peer,
		"is still open where its events stop: the process seems to have exited or been killed",
		nearby ? NULL : ", though a broken link would look the same", GONE_FIX,
		peer->sending ?: peer->ready);
}

static struct finding *as_the_status_says(const struct send_trouble *t,
					  const struct peer_status *status)
{
	const struct event *post = first_suspect(t);
	const struct object *ah = model_object(t->q->model, NUMBER(post, ah), OBJECT_AH);

	return found(t->completion, "{0} failed to send[ to QP {1}][ at {2}]: {3}", status->fix,
		     QP(t->sender), INT(NUMBER(post, remote_qpn)),
		     STR(ah && ah->made ? path_destination(ah->made) : NULL), STR(status->meaning));
}

/* For SRD, where t->peer is the QP that the failed request went to. */
struct finding *destination_missing(struct send_trouble *t)
{
	const struct peer_status *status = peer_status_of(t->sender, t->completion);
	const struct event *end = t->peer ? end_of(t->q, t->peer) : NULL;

	if (!status || status->proves == PEER_NEVER_ANSWERED)
		return NULL;
	if (known_before(end, t->completion))
		return missing(t, t->peer, how_it_ended(end), " before it had answered", GONE_FIX,
			       end);
	if (status->proves != PEER_HAS_NO_QP)
		return NULL;
	return t->peer ? missing(t, t->peer, "its device reports as gone or failed", NULL, GONE_FIX,
				 end) :
			 as_the_status_says(t, status);
}

struct finding *destination_unreachable(struct send_trouble *t)
{
	const struct peer_status *status = peer_status_of(t->sender, t->completion);

	if (!status || status->proves != PEER_NEVER_ANSWERED)
		return NULL;
	return as_the_status_says(t, status);
}
