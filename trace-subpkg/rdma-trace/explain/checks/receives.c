// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The receive that a message needs: receiver-not-ready, receive-too-small. */
#include "explain/checks.h"

#define GRH_BYTES 40
#define FOR_EVER 7

static bool receives_are_known(const struct connection *receiver)
{
	const struct qp *qp = receiver->qp;

	if (qp->srq)
		return qp->srq->queue.from_start &&
		       source_has_all(qp->object.source, EV(post_srq_recv));
	return !is_xrc_target(receiver) && qp->queue[RECV].from_start &&
	       source_has_all(qp->object.source, EV(post_recv));
}

static uint64_t receives_posted(const struct connection *receiver)
{
	return receiver->qp->srq ? receiver->qp->srq->queue.posted : receiver->receives;
}

/* The QP's connection before a reset, if it has posted receives only before that reset. */
static const struct connection *before_reset(const struct connection *receiver)
{
	if (!receiver || receiver->qp->srq || receiver->receives || !receives_are_known(receiver))
		return NULL;
	for (const struct connection *c = receiver->previous; c; c = c->previous)
		if (c->receives)
			return c;
	return NULL;
}

enum shortage {
	UNTRACED,
	UNKNOWN,
	DISCARDED,
	RESET,
	SRQ_EMPTY,
	SRQ_NEVER,
	TOO_FEW,
	NEVER
};

static const char *const shortages[] = {
	[UNTRACED] = "{0} found no receive posted at its peer, which was not traced",
	[UNKNOWN] = "{0} went to {1}, which had no receive posted",
	[DISCARDED] = "{0} went to {1}, whose reset threw away {3}; it posted none after that",
	[RESET] = "{0} went to {1}, which posted no receive after its reset",
	[SRQ_EMPTY] =
		"{0} went to {1}, whose shared receive queue was empty: it was not refilled in time, and got {2} in all",
	[SRQ_NEVER] = "{0} went to {1}, which never posted a receive to its shared receive queue",
	[TOO_FEW] = "{0} went to {1}, which had no receive ready for it, and posted {2} in all",
	[NEVER] = "{0} went to {1}, which never posted a receive",
};

static enum shortage shortage_at(const struct connection *receiver)
{
	const struct connection *before = before_reset(receiver);

	if (!receiver || !receives_are_known(receiver))
		return receiver ? UNKNOWN : UNTRACED;
	if (before)
		return before->discarded ? DISCARDED : RESET;
	if (receiver->qp->srq)
		return receives_posted(receiver) ? SRQ_EMPTY : SRQ_NEVER;
	return receives_posted(receiver) ? TOO_FEW : NEVER;
}

/* A subject that is a phrase may use {5}, the sender, and {6}, its messages. */
static struct finding *not_ready(struct send_trouble *t, const struct event *culprit,
				 struct fact subject)
{
	const struct connection *sender = t->sender, *peer = t->peer, *before = before_reset(peer);
	int32_t retries = attributes(sender)->rnr_retry;
	bool could_wait = retries < FOR_EVER && !uses_iwarp(t->q, sender);

	return cite(
		found_variant(
			shortage_at(peer), culprit, shortages[shortage_at(peer)],
			before ?
				"A move to RESET empties the receive queue: post the receives again after the move to INIT." :
				"Post receives before the peer may send, and post one again for each that "
				"completes.[ The sender's rnr_retry is {4}; with 7 it would wait for ever.]",
			subject, QP(peer), COUNT(peer ? receives_posted(peer) : 0, NULL),
			COUNT(before ? before->discarded : 0, "posted receive"),
			INT(could_wait ? retries : RDMA_ABSENT), QP(sender),
			COUNT(sender->messages, "message")),
		peer ? sender->sending : NULL, peer ? peer->ready : NULL,
		before ? before->ended : NULL);
}

/* An SRD QP stays in RTS after this error, and libfabric uses it for flow control. */
struct finding *srd_sent_later(struct send_trouble *t)
{
	if (!qp_is_srd(t->sender->qp) || owner_of(t->sender)->last_send <= t->completion->time)
		return NULL;
	return found(t->completion, "{0} found a receiver not ready, and went on sending", NULL,
		     QP(t->sender));
}

/* IBV_WC_RNR_RETRY_EXC_ERR needs no further proof. */
struct finding *no_receive_posted(struct send_trouble *t)
{
	const struct request *late;

	if (!t->count)
		return not_ready(t, t->completion, PHRASE("a message from {5}"));
	late = t->sender->peer ? nth_request(t->peer, RECV, t->suspects->ordinal) : NULL;
	return cite(not_ready(t, t->suspects->post, REQUEST(t->sender, t->suspects)),
		    late ? late->post : NULL);
}

static uint64_t messages_to(const struct inquiry *q, const struct connection *receiver)
{
	if (!receiver->qp->srq)
		return receiver->peer->messages;
	return GPOINTER_TO_SIZE(g_hash_table_lookup(q->srq_messages, receiver->qp->srq));
}

struct finding *receives_ran_out(struct send_trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;

	if (!peer || !receives_are_known(peer) || messages_to(t->q, peer) <= receives_posted(peer))
		return NULL;
	if (t->trigger == ON_UNRELIABLE)
		return not_ready(t, sender->first_send, PHRASE("the last of {5}'s {6}"));
	for (unsigned int i = 0; i < t->count; i++) {
		const struct request *message = &t->suspects[i];

		if (takes_a_receive(message->opcode) &&
		    message->ordinal >= (peer->qp->srq ? peer->received : peer->receives) &&
		    time_waited(t->q, sender, message->post) >= SHORT_WAIT)
			return not_ready(t, message->post, REQUEST(sender, message));
	}
	return NULL;
}

struct finding *receive_too_small(struct send_trouble *t)
{
	for (guint i = 0; i < t->deliveries->len; i++) {
		const struct delivery *d = &g_array_index(t->deliveries, struct delivery, i);
		int header = d->receiver->qp->type == IBV_QPT_UD ? GRH_BYTES : 0;
		int64_t length = NUMBER(d->message, length);

		/* A write with immediate data takes a receive, but puts nothing in it. */
		if (!d->receive || length < 0 || d->receive->length < 0 ||
		    NUMBER(d->message, opcode) == IBV_WR_RDMA_WRITE_WITH_IMM)
			continue;
		if (length > d->receive->length - header)
			return cite(
				found(d->receive->post,
				      "{0} has room for {1}, but QP {2} sent it {3}[, and a datagram needs {4} more for its header]",
				      "Post receives of at least {5}, or send less.",
				      REQUEST(d->receiver, d->receive), BYTES(d->receive->length),
				      INT(NUMBER(d->message, qp_num)), INT(length),
				      INT(header ?: RDMA_ABSENT), BYTES((uint64_t)length + header)),
				d->message);
		t->ruled_out |= OUT_RECEIVE_SIZE;
	}
	return NULL;
}

/* The message or the receive is not in the trace, so only the status tells. */
struct finding *message_unseen(struct send_trouble *t)
{
	const struct delivery *d;
	const struct event *completion;

	if (!t->receiver)
		return NULL;
	d = &g_array_index(t->deliveries, struct delivery, 0);
	completion = t->receiver->failed[RECV].completion;
	if (d->message && d->receive)
		return NULL;
	/* rxe gives this one status for a short receive and for a bad key, which is ruled out. */
	if (status_of(completion) != IBV_WC_LOC_LEN_ERR &&
	    !(status_of(completion) == IBV_WC_LOC_QP_OP_ERR && d->receive &&
	      t->ruled_out & OUT_STALE_KEY))
		return NULL;
	return found(
		d->receive ? d->receive->post : completion,
		"{0}[ of {2},] was too short for the message that came; that message's post is not in the trace",
		"Post receives as large as the largest message, and on UD 40 bytes larger.",
		d->receive ? REQUEST(t->receiver, d->receive) : PHRASE("a receive of {1}"),
		QP(t->receiver), BYTES(d->receive ? d->receive->length : RDMA_ABSENT));
}
