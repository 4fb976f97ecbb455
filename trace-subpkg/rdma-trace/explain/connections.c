// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Which checks a connection's trouble calls for. Devices differ in the status
 * that they give for a fault, so the status only picks the side to look at.
 */
#include "families.h"

bool is_ruled_out(const struct trouble *t, const char *what)
{
	return g_ptr_array_find_with_equal_func(t->ruled_out, what, g_str_equal, NULL);
}

void rule_out(struct trouble *t, const char *what)
{
	if (!is_ruled_out(t, what))
		g_ptr_array_add(t->ruled_out, (char *)what);
}

int64_t time_waited(const struct inquiry *q, const struct connection *connection,
		    const struct event *post)
{
	const struct event *end =
		connection->ended ?: object_end(q->model, &connection->qp->object);

	return (end ? event_begun(end) : post->source->end) - post->time;
}

static const struct request *find_nth(const GArray *requests, enum direction direction,
				      uint64_t ordinal)
{
	for (guint i = 0; requests && i < requests->len; i++) {
		const struct request *request = &g_array_index(requests, struct request, i);

		if (request->ordinal == ordinal &&
		    (direction == RECV || takes_a_receive(request->opcode)))
			return request;
	}
	return NULL;
}

const struct request *nth_request(const struct connection *connection, enum direction direction,
				  uint64_t ordinal)
{
	const struct qp *qp = connection->qp;

	if (!qp->queue[direction].from_start ||
	    !source_has_all(qp->object.source, direction == SEND ? EV(post_send) : EV(post_recv)))
		return NULL;
	return find_nth(connection->failed[direction].suspects, direction, ordinal) ?:
		       find_nth(connection->unfinished[direction], direction, ordinal);
}

static bool is_refusal(int32_t status)
{
	return status == IBV_WC_REM_ACCESS_ERR || status == IBV_WC_REM_INV_REQ_ERR ||
	       status == IBV_WC_REM_OP_ERR;
}

static struct finding *check_suspects(struct trouble *t, bool local, bool remote)
{
	struct finding *finding = NULL;

	for (unsigned int i = 0; !finding && i < t->count; i++) {
		const struct request *request = &t->suspects[i];

		if (local)
			finding = check_local_memory(t, t->sender, request) ?:
					  check_binding(t, request);
		if (remote && !finding)
			finding = check_remote_memory(t, request) ?: check_receive_of(t, request);
	}
	return finding;
}

static struct finding *check_silence(struct trouble *t)
{
	return check_addresses(t) ?: check_psn(t) ?: check_peer_cq(t) ?: check_peer_present(t);
}

static struct finding *check_failed_send(struct trouble *t)
{
	const struct connection *peer = t->sender->peer;
	int32_t status = status_of(t->completion);
	struct finding *finding;

	if (status == IBV_WC_RNR_RETRY_EXC_ERR)
		return receiver_not_ready(t);
	if (status == IBV_WC_RETRY_EXC_ERR)
		return check_silence(t) ?: check_mtu(t);
	if (!is_refusal(status))
		return check_suspects(t, true, false)		?:
			       check_datagrams(t->q, t->sender) ?:
			       check_mtu(t)			?:
								  check_psn(t);
	finding = check_suspects(t, false, true);
	if (!finding && peer && peer->failed[RECV].completion)
		finding = check_failed_receive(t, peer);
	return finding ?: check_mtu(t) ?: check_psn(t);
}

static void take_suspects(struct trouble *t, const GArray *requests)
{
	t->suspects = requests ? &g_array_index(requests, struct request, 0) : NULL;
	t->count = requests ? requests->len : 0;
}

/* A QP that has failed answers no more, so its peer's time-out is only a sequel. */
static bool peer_failed_first(const struct connection *connection)
{
	const struct connection *peer = connection->peer;

	if (!peer || peer == connection)
		return false;
	return peer->failed[RECV].completion ||
	       (peer->failed[SEND].completion &&
		status_of(peer->failed[SEND].completion) != IBV_WC_RETRY_EXC_ERR);
}

static void judge_failed_send(struct trouble *t)
{
	const struct connection *sender = t->sender, *peer = sender->peer;
	struct finding *finding;

	t->completion = sender->failed[SEND].completion;
	if (status_of(t->completion) == IBV_WC_RETRY_EXC_ERR && peer_failed_first(sender))
		return;
	take_suspects(t, sender->failed[SEND].suspects);
	finding = check_failed_send(t) ?: unexplained_completion(t, sender, t->completion);
	cite(finding, t->count == 1 ? t->suspects->post : NULL, t->completion,
	     peer && is_refusal(status_of(t->completion)) ? peer->failed[RECV].completion : NULL);
	if (!finding->symptom)
		finding->symptom = failed_completion(t->q, t->completion);
}

static void judge_failed_receive(struct trouble *t)
{
	const struct connection *receiver = t->sender, *peer = receiver->peer;
	const struct event *theirs = peer ? peer->failed[SEND].completion : NULL;
	struct finding *finding;

	/* The sender's failure has been judged, with this one as evidence. */
	if (theirs && is_refusal(status_of(theirs)))
		return;
	t->sender = receiver->peer;
	t->completion = receiver->failed[RECV].completion;
	finding = check_failed_receive(t, receiver);
	if (!finding && peer) {
		take_suspects(t, peer->unfinished[SEND]);
		finding = check_suspects(t, false, true) ?: check_mtu(t);
	}
	finding =
		cite(finding ?: unexplained_completion(t, receiver, t->completion), t->completion);
	if (!finding->symptom)
		finding->symptom = failed_completion(t->q, t->completion);
}

/* Unreliable sends succeed whatever becomes of them, so judge two that were kept. */
static struct finding *check_unreliable(struct trouble *t)
{
	const struct event *posts[] = { t->sender->first_send, t->sender->largest_send };
	struct finding *finding = check_addresses(t);

	for (size_t i = 0; !finding && i < G_N_ELEMENTS(posts); i++) {
		const struct rdma_core_verbs_post_send *e = VERBS(posts[i], post_send);

		finding = check_remote_memory(
			t, &(struct request){ posts[i], e->wr_id, e->length, .opcode = e->opcode });
	}
	return finding ?: check_receives_suffice(t);
}

/* No error was polled. On rxe a retry_cnt of 7 tries for ever, as rnr_retry 7 does everywhere. */
static void judge_quiet(struct trouble *t)
{
	const struct connection *sender = t->sender;
	struct finding *finding;

	if (!sender->first_send || sender->failed[RECV].completion || peer_failed_first(sender))
		return;
	/* It flushed requests that it had hardly waited for: an orderly shutdown. */
	if (sender->ended && sender->first_flush && sender->awaited &&
	    time_waited(t->q, sender, sender->awaited) < LONG_WAIT)
		return;
	take_suspects(t, sender->unfinished[SEND]);
	if (sender->qp->type == IBV_QPT_UC)
		finding = check_unreliable(t);
	else if (t->count && sender->first_send->source->recorded[EV(completion)])
		finding = check_silence(t)			?:
				  check_suspects(t, true, true) ?:
				  check_receives_suffice(t)	?:
								  check_mtu(t);
	else
		finding = check_psn(t) ?: check_mtu(t);
	if (!finding)
		return;
	g_hash_table_insert(t->q->stuck, t->sender, finding);
	cite(finding, sender->awaited ?: sender->first_send);
	if (sender->awaited && !finding->symptom)
		finding->symptom = say(t->q, "wr_id %" PRIu64 " never completed",
				       NUMBER(sender->awaited, wr_id));
}

static void judge(struct inquiry *q, struct connection *connection, void (*how)(struct trouble *t))
{
	g_autoptr(GPtrArray) ruled_out = g_ptr_array_new();

	how(&(struct trouble){ q, connection, .ruled_out = ruled_out });
}

static void judge_errors(struct inquiry *q, struct connection *connection)
{
	if (connection->failed[SEND].completion)
		judge(q, connection, judge_failed_send);
	if (connection->failed[RECV].completion)
		judge(q, connection, judge_failed_receive);
}

static void judge_the_rest(struct inquiry *q, struct connection *connection)
{
	if (connection->failed[SEND].completion)
		return;
	if (!check_datagrams(q, connection))
		judge(q, connection, judge_quiet);
	if (!g_hash_table_contains(q->stuck, connection))
		judge_flush(q, connection);
}

void judge_connections(struct inquiry *q)
{
	for (int pass = 0; pass < 2; pass++) {
		for (guint i = 0; i < q->model->qps->len; i++) {
			const struct qp *qp = q->model->qps->pdata[i];

			for (guint j = 0; j < qp->connections->len; j++)
				(pass ? judge_the_rest : judge_errors)(q,
								       qp->connections->pdata[j]);
		}
	}
}
