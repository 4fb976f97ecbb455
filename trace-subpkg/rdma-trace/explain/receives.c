// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The receive that a message needs: receiver-not-ready, receive-too-small. */
#include "families.h"

#define GRH_BYTES 40

#define POST_FIX \
	"Post receives before the peer may send, and post one again for each that completes."

static bool receives_are_known(const struct connection *receiver)
{
	const struct qp *qp = receiver->qp;

	if (qp->srq)
		return qp->srq->queue.from_start &&
		       source_has_all(qp->object.source, EV(post_srq_recv));
	return qp->queue[RECV].from_start && source_has_all(qp->object.source, EV(post_recv));
}

static uint64_t receives_posted(const struct connection *receiver)
{
	return receiver->qp->srq ? receiver->qp->srq->queue.posted : receiver->receives;
}

static const char *shortage(struct inquiry *q, const struct connection *receiver)
{
	const char *where = receiver->qp->srq ? " to its shared receive queue" : "";

	if (!receives_are_known(receiver))
		return "had no receive posted";
	if (!receives_posted(receiver))
		return say(q, "never posted a receive%s", where);
	return say(q, "had no receive ready for it, and posted %" PRIu64 "%s in all",
		   receives_posted(receiver), where);
}

static struct finding *not_ready(struct trouble *t, const struct event *culprit,
				 const char *subject)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	int32_t retries = attributes(sender)->rnr_retry;
	struct inquiry *q = t->q;
	const char *fix = POST_FIX;

	if (retries >= 0 && retries < 7)
		fix = say(q, "%s The sender's rnr_retry is %d; with 7 it would wait for ever.", fix,
			  retries);
	if (!peer)
		return add_finding(
			q, RECEIVER_NOT_READY, culprit,
			say(q, "%s found no receive posted at its peer, which was not traced",
			    subject),
			fix);
	return cite(add_finding(q, RECEIVER_NOT_READY, culprit,
				say(q, "%s went to %s, which %s", subject, qp_name(q, peer, sender),
				    shortage(q, peer)),
				fix),
		    sender->sending, peer->ready);
}

/* The status is the proof. */
struct finding *receiver_not_ready(struct trouble *t)
{
	const struct connection *peer = t->sender->peer;
	const struct request *late;
	struct finding *finding;

	if (!t->count)
		return not_ready(t, t->completion,
				 say(t->q, "a message from QP %u", t->sender->qp->number));
	finding = not_ready(t, t->suspects->post, request_name(t->q, t->sender, t->suspects));
	late = peer ? nth_request(peer, RECV, t->suspects->ordinal) : NULL;
	return cite(finding, late ? late->post : NULL);
}

static uint64_t messages_to(struct inquiry *q, const struct connection *receiver)
{
	uint64_t messages = 0;

	if (!receiver->qp->srq)
		return receiver->peer->messages;
	for (guint i = 0, count = qps_to_search(q); i < count; i++) {
		const struct qp *qp = q->model->qps->pdata[i];

		if (qp->srq == receiver->qp->srq && qp->connection->peer)
			messages += qp->connection->peer->messages;
	}
	return messages;
}

struct finding *check_receives_suffice(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;

	if (!peer || !receives_are_known(peer) || messages_to(t->q, peer) <= receives_posted(peer))
		return NULL;
	if (sender->qp->type == IBV_QPT_UC)
		return not_ready(t, sender->first_send,
				 say(t->q, "the last of QP %u's %s", sender->qp->number,
				     counted(t->q, sender->messages, "message")));
	for (unsigned int i = 0; i < t->count; i++) {
		const struct request *message = &t->suspects[i];

		if (takes_a_receive(message->opcode) &&
		    message->ordinal >= (peer->qp->srq ? peer->received : peer->receives) &&
		    time_waited(t->q, sender, message->post) >= SHORT_WAIT)
			return not_ready(t, message->post, request_name(t->q, sender, message));
	}
	return NULL;
}

static struct finding *check_size(struct trouble *t, const struct connection *receiver,
				  const struct request *receive, const struct event *message)
{
	int64_t length = NUMBER(message, length);
	int header = receiver->qp->type == IBV_QPT_UD ? GRH_BYTES : 0;
	struct inquiry *q = t->q;

	/* A write with immediate data takes a receive, but puts nothing in it. */
	if (length < 0 || receive->length < 0 ||
	    NUMBER(message, opcode) == IBV_WR_RDMA_WRITE_WITH_IMM)
		return NULL;
	if (length <= receive->length - header) {
		rule_out(t, "a receive that is too small");
		return NULL;
	}
	return cite(
		add_finding(q, RECEIVE_TOO_SMALL, receive->post,
			    say(q, "%s has room for %s, but QP %" PRId64 " sent it %" PRId64 "%s",
				request_name(q, receiver, receive),
				counted(q, receive->length, "byte"), NUMBER(message, qp_num),
				length,
				header ? ", and a datagram needs 40 more for its header" : ""),
			    say(q, "Post receives of at least %" PRIu64 " bytes, or send less.",
				(uint64_t)length + header)),
		message);
}

struct finding *check_receive_of(struct trouble *t, const struct request *message)
{
	const struct connection *peer = t->sender->peer;
	const struct request *receive;

	if (!peer || !takes_a_receive(message->opcode) ||
	    message->opcode == IBV_WR_RDMA_WRITE_WITH_IMM ||
	    nth_request(t->sender, SEND, message->ordinal) != message)
		return NULL;
	receive = peer->qp->srq ? (peer->qp->srq->unused.post ? &peer->qp->srq->unused : NULL) :
				  nth_request(peer, RECV, message->ordinal);
	/* Which receive of an SRQ a message took shows only in the receive's completion. */
	if (!receive || (peer->qp->srq && (!t->completion || peer->failed[RECV].completion)))
		return NULL;
	return check_size(t, peer, receive, message->post) ?: check_local_memory(t, peer, receive);
}

static const struct event *message_for(struct trouble *t, const struct connection *receiver)
{
	const struct connection *sender = receiver->peer;
	const struct request *message;

	if (!sender)
		return largest_datagram_to(t->q, receiver);
	if (sender->qp->type == IBV_QPT_UC)
		return sender->largest_send;
	message = nth_request(sender, SEND, receiver->received);
	if (!message && sender->failed[SEND].suspects)
		message = &g_array_index(sender->failed[SEND].suspects, struct request, 0);
	return message && takes_a_receive(message->opcode) ? message->post : NULL;
}

struct finding *check_failed_receive(struct trouble *t, const struct connection *receiver)
{
	const struct failure *failure = &receiver->failed[RECV];
	const struct request *receive = failure->suspects ? (void *)failure->suspects->data : NULL;
	const struct event *message = message_for(t, receiver);
	int32_t status = status_of(failure->completion);
	struct finding *finding = NULL;
	struct inquiry *q = t->q;

	if (receive)
		finding = check_size(t, receiver, receive, message) ?:
				  check_local_memory(t, receiver, receive);
	if (finding || (message && receive))
		return finding;
	/* rxe gives this one status for a short receive and for a bad key, which is ruled out. */
	if (status != IBV_WC_LOC_LEN_ERR &&
	    !(status == IBV_WC_LOC_QP_OP_ERR && receive && is_ruled_out(t, STALE_KEY_WORDS)))
		return NULL;
	return add_finding(
		q, RECEIVE_TOO_SMALL, receive ? receive->post : failure->completion,
		say(q,
		    "%s was too short for the message that came; that message's post is not in the trace",
		    receive ? say(q, "%s of %s,", request_name(q, receiver, receive),
				  counted(q, receive->length, "byte")) :
			      say(q, "a receive of QP %u", receiver->qp->number)),
		"Post receives as large as the largest message, and on UD 40 bytes larger.");
}
