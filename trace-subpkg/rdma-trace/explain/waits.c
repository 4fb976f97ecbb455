// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>

#include "counters.h"
#include "judge.h"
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

/* By the host, since each has its own clock. */
static int by_end(const void *left, const void *right)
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

/* The first that is blamed takes the rest of its job as victims. */
enum suspicion {
	CRASH,
	SUDDEN_EXIT,
	STOP,
	WAITS_FOR_NOBODY,
	WAITS,
	/* It may have timed out, or have met another's fault. */
	LATE_EXIT,
};

static enum suspicion suspicion_of(const struct inquiry *q, const struct standing *standing)
{
	const struct process *process = standing->process;

	if (standing->ending == CRASHED && !standing->saw_error)
		return CRASH;
	if (standing->ending >= GAVE_UP)
		return standing->saw_error || final_silence(process) >= LONG_WAIT ? LATE_EXIT :
										    SUDDEN_EXIT;
	if (time_stopped(process) >= LONG_WAIT)
		return STOP;
	return indexed(q, BLOCKED_SENDERS_OF, process->index, 0)->len ? WAITS : WAITS_FOR_NOBODY;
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

static bool cites_process(const struct inquiry *q, const struct finding *finding,
			  const struct process *process)
{
	for (guint i = 0; i < finding->evidence->len; i++)
		if (event_process(q->model, finding->evidence->pdata[i]) == process)
			return true;
	return false;
}

/* Whether it is what a dead or stuck process does to its peers. */
static bool is_effect(const struct inquiry *q, const struct finding *finding,
		      const struct standing *standing)
{
	const struct process *blamed = standing->blamed;

	if (finding == standing->root || finding->affected || finding->cause == PROCESS_DIED ||
	    finding->cause == NOT_POLLING || finding->rank > RANK_UNKNOWN)
		return false;
	if (finding->cause == RECEIVER_NOT_READY || finding->cause == CQ_OVERRUN)
		return standing->root->circle || cites_process(q, finding, blamed);
	if (finding->cause == PEER_QP_MISSING && finding->rank == RANK_SEQUEL)
		return true;
	return finding->rank > RANK_FAULT && !(finding->process->host == blamed->host &&
					       finding->culprit->time < blamed->last_traffic);
}

static void fold_effects(struct inquiry *q, const struct waits *waits)
{
	for (guint i = 0; i < q->all->len; i++) {
		struct finding *finding = q->all->pdata[i];
		const struct standing *standing =
			finding->process ? &waits->of[finding->process->index] : NULL;

		if (!standing || !standing->root || !is_effect(q, finding, standing))
			continue;
		standing->root->symptom = standing->root->symptom ?: finding->symptom;
		cite(standing->root, finding->symptom);
		finding->summary = NULL;
		finding->rank = RANK_NOTE;
		finding->follows = NULL;
	}
}

void judge_waits(struct inquiry *q)
{
	g_autoptr(GPtrArray) processes = g_ptr_array_new();
	g_autoptr(GHashTable) quitters = g_hash_table_new(NULL, NULL);
	g_autofree struct standing *all = g_new0(struct standing, q->model->processes->len);
	struct waits waits = { all, quitters };

	g_ptr_array_extend(processes, q->model->processes, NULL, NULL);
	for (guint i = 0; i < processes->len; i++) {
		all[i].process = processes->pdata[i];
		all[i].ending = ending_of(q, &all[i]);
	}
	for (guint i = 0; i < q->model->qps->len; i++)
		add_edges(q, &waits, AS(qp, q->model->qps->pdata[i])->connection);
	for (guint i = 0; i < q->model->jobs->len; i++)
		find_quitters(q, &waits, q->model->jobs->pdata[i]);
	note_faults(q, &waits);

	g_ptr_array_sort(processes, by_end);
	for (enum suspicion round = CRASH; round <= LATE_EXIT; round++) {
		for (guint i = 0; i < processes->len; i++) {
			struct process *process = processes->pdata[i];

			/* Only a recorder knows whether a silent process is alive. */
			if (process->noted && process->last_work && !all[process->index].root &&
			    suspicion_of(q, &all[process->index]) == round)
				judge(&(struct trouble){ q, ON_WAITS, .process = process,
							 .waits = &waits });
		}
	}
	fold_effects(q, &waits);
}
