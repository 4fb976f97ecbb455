// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>

#include "counters.h"
#include "model/offsets.h"
#include "model/tables.h"
#include "waits.h"

/* A launcher ends its ranks within less than this of each other. */
#define HEAD_START (500 * MILLISECOND)

static bool has_waited(const struct inquiry *q, const struct connection *sender,
		       const struct event *post)
{
	return post && MIN(time_waited(q, sender, post),
			   last_alive(owner_of(sender)) - post->time) >= LONG_WAIT;
}

static bool has_receive(const struct connection *c)
{
	return c->qp->srq ? c->qp->srq->unused.post != NULL : c->receives > c->received;
}

bool lies_unpolled(const struct inquiry *q, const struct connection *sender)
{
	const struct connection *peer = sender->peer;
	const struct cq *cq = peer->qp->cq[RECV];

	/* A program that never polled this CQ through verbs may read it by itself. */
	if (!messages_match(sender) || sender->messages <= peer->received || !cq || !cq->polled ||
	    has_error(peer) || !has_waited(q, sender, sender->last_message))
		return false;
	if (sender->delivered > peer->received)
		return true;
	/* No completion says that it arrived, so nothing must have been in its way. */
	return !has_error(sender) && !g_hash_table_contains(q->stuck, sender) &&
	       has_receive(peer) &&
	       (host_device_of(q->model, sender) == host_device_of(q->model, peer) ||
		time_outs(noted_port(sender)) == 0);
}

static bool needs_peer(const struct connection *sender)
{
	if (sender->failed[SEND].completion)
		return status_of(sender->failed[SEND].completion) == IBV_WC_RETRY_EXC_ERR;
	return (sender->awaited && source_has_all(sender->awaited->source, EV(completion))) ||
	       (messages_match(sender) && sender->messages > sender->peer->received);
}

static bool is_blocked(const struct inquiry *q, const struct connection *sender)
{
	const struct finding *stuck = g_hash_table_lookup(q->stuck, sender);

	return lies_unpolled(q, sender) || (stuck && stuck->cause == RECEIVER_NOT_READY &&
					    has_waited(q, sender, sender->awaited));
}

static void link_to(struct inquiry *q, enum index index, const struct process *process,
		    struct connection *sender)
{
	g_ptr_array_add(pair_list(q->index[index], process->index, 0), sender);
}

static void add_edges(struct inquiry *q, const struct waits *waits, struct connection *sender)
{
	const struct process *from = owner_of(sender), *to;

	if (!sender->peer || waits->of[from->index].ending == FINISHED)
		return;
	to = owner_of(sender->peer);
	if (from == to || end_of(q, sender->peer) || !needs_peer(sender))
		return;
	link_to(q, SENDERS_THAT_NEED, to, sender);
	if (is_blocked(q, sender))
		link_to(q, BLOCKED_SENDERS_OF, from, sender);
}

/* Whether it closed what it worked with. Notes its errors on the way. */
static bool has_closed(const struct inquiry *q, struct standing *standing)
{
	const GPtrArray *objects = objects_of(q, standing->process);
	bool has_qps = false, open_qp = false, open_device = false;

	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];

		open_device |= object->kind == OBJECT_DEVICE && !object->freed;
		if (object->kind != OBJECT_QP)
			continue;
		has_qps = true;
		open_qp |= !end_of(q, AS(qp, object)->connection);
		standing->saw_error |= has_error(AS(qp, object)->connection);
	}
	/* Libraries make and destroy a QP to probe the device. */
	return has_qps && standing->process->first_send ? !open_qp : !open_device;
}

static enum ending ending_of(const struct inquiry *q, struct standing *standing)
{
	const struct fate *fate = &standing->process->fate;

	if ((has_closed(q, standing) || !fate->exit_status) && !standing->saw_error)
		return FINISHED;
	/* A launcher may send these to each process, and to the recorded command's last. */
	if (fate->interrupted || fate->signal == SIGTERM || fate->signal == SIGINT ||
	    fate->signal == SIGHUP)
		return CUT_OFF;
	if (fate->signal == SIGABRT || fate->signal == SIGPIPE || fate->exit_status > 0)
		return GAVE_UP;
	return fate->signal > 0 ? CRASHED : CUT_OFF;
}

int by_end(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	if (a->host != b->host)
		return a->host->index < b->host->index ? -1 : 1;
	return (last_alive(a) > last_alive(b)) - (last_alive(a) < last_alive(b));
}

/* Where no status tells, a rank that was needed and left well before its neighbours gave up. */
static void find_quitters(struct inquiry *q, struct waits *waits, struct job *job)
{
	g_autoptr(GPtrArray) ranks = g_ptr_array_new();
	struct process **all;
	size_t quitters = 0;

	for (guint i = 0; i < job->processes->len; i++)
		if (waits->of[AS(process, job->processes->pdata[i])->index].ending != FINISHED)
			g_ptr_array_add(ranks, job->processes->pdata[i]);
	g_ptr_array_sort(ranks, by_end);
	all = (struct process **)ranks->pdata;
	for (guint i = 0; i < ranks->len; i++) {
		struct standing *standing = &waits->of[all[i]->index];

		if (standing->ending == CUT_OFF && all[i]->fate.ended &&
		    !all[i]->fate.interrupted && (!i || all[i - 1]->host != all[i]->host) &&
		    i + 1 < ranks->len && all[i + 1]->host == all[i]->host &&
		    last_alive(all[i + 1]) - last_alive(all[i]) >= HEAD_START &&
		    indexed(q, SENDERS_THAT_NEED, all[i]->index, 0)->len)
			standing->ending = GAVE_UP;
		quitters += standing->ending == GAVE_UP && !standing->saw_error;
	}
	g_hash_table_insert(waits->quitters, job, GSIZE_TO_POINTER(quitters));
}

static void note_faults(const struct inquiry *q, struct waits *waits)
{
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		struct standing *standing =
			finding->process ? &waits->of[finding->process->index] : NULL;

		if (standing && !standing->fault && finding->summary &&
		    finding->rank <= RANK_FAILED_CALL)
			standing->fault = finding;
	}
}

void waits_find(struct inquiry *q, struct waits *waits)
{
	const struct model *model = q->model;

	waits->of = g_new0(struct standing, model->processes->len);
	waits->quitters = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < model->processes->len; i++) {
		waits->of[i].process = model->processes->pdata[i];
		waits->of[i].ending = ending_of(q, &waits->of[i]);
	}
	for (guint i = 0; i < model->qps->len; i++)
		add_edges(q, waits, AS(qp, model->qps->pdata[i])->connection);
	for (guint i = 0; i < model->jobs->len; i++)
		find_quitters(q, waits, model->jobs->pdata[i]);
	note_faults(q, waits);
}

void waits_clear(struct waits *waits)
{
	g_free(waits->of);
	g_hash_table_unref(waits->quitters);
}
