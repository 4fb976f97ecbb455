// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Requests that failed, never completed or were flushed. */
#include "accesses.h"
#include "triggers.h"

struct finding *judge_requests(struct send_trouble *t)
{
	struct finding *finding;

	gather_accesses(t);
	finding = judge(t->q, t->trigger & send_triggers, t);
	g_array_unref(t->accesses);
	g_array_unref(t->deliveries);
	return finding;
}

static enum trigger trigger_of(const struct connection *sender, const struct event *completion)
{
	switch (status_of(completion)) {
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return ON_RNR;
	case IBV_WC_RETRY_EXC_ERR:
		return ON_TIMEOUT;
	case IBV_WC_REM_ACCESS_ERR:
	case IBV_WC_REM_INV_REQ_ERR:
	case IBV_WC_REM_OP_ERR:
		return ON_REMOTE_ERROR;
	default:
		return peer_status_of(sender, completion) ? ON_TIMEOUT : ON_LOCAL_ERROR;
	}
}

static void take_suspects(struct send_trouble *t, const GArray *requests)
{
	t->suspects = requests ? &g_array_index(requests, struct request, 0) : NULL;
	t->count = requests ? requests->len : 0;
}

/* A QP that has failed answers no more, so its peer's time-out is only an effect. */
static bool peer_failed_first(const struct connection *connection)
{
	const struct connection *peer = connection->peer;

	if (!peer || peer == connection)
		return false;
	return peer->failed[RECV].completion ||
	       (peer->failed[SEND].completion &&
		status_of(peer->failed[SEND].completion) != IBV_WC_RETRY_EXC_ERR);
}

/* SRD has no peer: each request names its destination. */
static const struct connection *srd_target(const struct send_trouble *t)
{
	const struct event *post = t->count ? t->suspects->post : NULL;
	const struct object *ah = model_object(t->q->model, NUMBER(post, ah), OBJECT_AH);

	if (!ah || !ah->made || !qp_is_srd(t->sender->qp))
		return NULL;
	return connection_at(t->q->model, t->sender, ah->made, NUMBER(post, remote_qpn), post);
}

/* A ring keeps an error for any time, so in a dump it counts only where it still holds work up. */
static bool is_old(const struct connection *c)
{
	const struct process *process = owner_of(c);

	return process->dump && (!stands_still(process) ||
				 (!process->job && !c->qp->object.made && !is_core(process->dump)));
}

static struct finding *judge_failure(struct send_trouble *t, const struct connection *failed)
{
	if (!is_old(failed))
		return judge_requests(t);
	return JUDGE(event, t->q, ON_PAST, t->completion, owner_of(failed), ON_PAST);
}

static void judge_failed_send(struct inquiry *q, struct connection *sender,
			      const struct failure *failure)
{
	const struct event *completion = failure->completion;
	struct send_trouble t = { q, trigger_of(sender, completion), .sender = sender,
				  .completion = completion };
	struct finding *finding;

	if (t.trigger == ON_TIMEOUT && peer_failed_first(sender))
		return;
	take_suspects(&t, failure->suspects);
	t.peer = sender->peer ?: srd_target(&t);
	if (t.trigger == ON_REMOTE_ERROR && t.peer && t.peer->failed[RECV].completion) {
		/* An SRD receiver has no peer, so its own failure is judged whoever sent to it. */
		if (!sender->peer && status_of(completion) != IBV_WC_REM_ACCESS_ERR)
			return;
		t.receiver = sender->peer;
	}
	finding = cite(judge_failure(&t, sender), t.count == 1 ? t.suspects->post : NULL,
		       completion, t.receiver ? t.receiver->failed[RECV].completion : NULL);
	finding->symptom = finding->symptom ?: completion;
}

static void judge_failed_receive(struct inquiry *q, struct connection *receiver)
{
	struct connection *sender = receiver->peer;
	const struct event *theirs = sender ? sender->failed[SEND].completion : NULL;
	struct send_trouble t = { q,
				  ON_RECEIVE_ERROR,
				  .sender = sender,
				  .peer = sender ? receiver : NULL,
				  .receiver = receiver,
				  .completion = receiver->failed[RECV].completion };
	struct finding *finding;

	/* The sender's failure has been judged, with this one as evidence. */
	if (theirs && trigger_of(sender, theirs) == ON_REMOTE_ERROR)
		return;
	take_suspects(&t, sender ? sender->unfinished[SEND] : NULL);
	finding = cite(judge_failure(&t, receiver), t.completion);
	finding->symptom = finding->symptom ?: t.completion;
}

static struct request request_of(const struct event *post)
{
	const struct rdma_core_verbs_post_send *e = VERBS(post, post_send);

	return (struct request){ post, e->wr_id, e->length, .opcode = e->opcode };
}

/* No error was polled. On rxe a retry_cnt of 7 tries for ever, as rnr_retry 7 does everywhere. */
static void judge_quiet(struct inquiry *q, struct connection *sender)
{
	struct send_trouble t = { q, ON_QUIET, .sender = sender, .peer = sender->peer };
	struct request kept[2];
	struct finding *finding;

	if (!sender->first_send || sender->failed[RECV].completion || peer_failed_first(sender))
		return;
	/* To flush requests soon after posting them is an orderly shutdown. */
	if (sender->ended && sender->first_flush && sender->awaited &&
	    time_waited(q, sender, sender->awaited) < LONG_WAIT)
		return;
	take_suspects(&t, sender->unfinished[SEND]);
	if (sender->qp->type == IBV_QPT_UC) {
		/* Unreliable sends succeed whatever becomes of them, so judge two that were kept. */
		kept[0] = request_of(sender->first_send);
		kept[1] = request_of(sender->largest_send);
		t.trigger = ON_UNRELIABLE;
		t.suspects = kept;
		t.count = G_N_ELEMENTS(kept);
	} else if (t.count && sender->first_send->source->recorded[EV(completion)]) {
		t.trigger = ON_STALL;
	}
	finding = judge_requests(&t);
	if (!finding)
		return;
	g_hash_table_insert(q->stuck, sender, finding);
	cite(finding, sender->awaited ?: sender->first_send);
	finding->symptom = finding->symptom ?: sender->awaited;
}

static bool was_closed(const struct connection *connection, const struct event *flush)
{
	const struct event *ends[] = { connection->ended, connection->qp->object.destroying,
				       connection->qp->object.freed };

	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
		if (ends[i] && (ends[i]->type->is_live || event_begun(ends[i]) <= flush->time))
			return true;
	/* On iWARP the kernel moves the QP by itself. */
	return owner_of(connection)->disconnected;
}

static void judge_errors(struct inquiry *q, struct connection *connection)
{
	if (connection->srd_rnr.completion)
		judge_failed_send(q, connection, &connection->srd_rnr);
	if (connection->failed[SEND].completion)
		judge_failed_send(q, connection, &connection->failed[SEND]);
	if (connection->failed[RECV].completion)
		judge_failed_receive(q, connection);
}

static void judge_the_rest(struct inquiry *q, struct connection *c)
{
	if (c->failed[SEND].completion)
		return;
	if (!c->destinations ||
	    !judge_requests(&(struct send_trouble){ q, ON_DATAGRAMS, .sender = c }))
		judge_quiet(q, c);
	if (c->first_flush && !g_hash_table_contains(q->stuck, c) && !has_error(c) &&
	    !has_error(c->peer) && !was_closed(c, c->first_flush))
		judge_requests(&(struct send_trouble){ q, ON_FLUSH, .sender = c,
						       .completion = c->first_flush,
						       .ruled_out = OUT_MOVE_TO_ERR });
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
