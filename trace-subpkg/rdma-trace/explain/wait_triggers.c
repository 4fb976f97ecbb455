// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The waits at the end of a recording, how each process left, and who is to blame. */
#include <signal.h>

#include "model/counters.h"
#include "model/offsets.h"
#include "model/on_demand.h"
#include "endings.h"
#include "triggers.h"
#include "waits.h"

/* A launcher ends all its ranks within this time. */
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

/* Whether the peer's device has had a message for long, and nobody polled it. */
static bool lies_unpolled(const struct inquiry *q, const struct connection *sender)
{
	const struct connection *peer = sender->peer;
	const struct cq *cq = peer->qp->cq[RECV];

	/* A program that never polled this CQ through verbs may read it by itself. */
	if (!messages_match(sender) || sender->messages <= peer->received || !cq || !cq->polled ||
	    has_error(peer) || !has_waited(q, sender, sender->last_message))
		return false;
	if (sender->delivered > peer->received)
		return true;
	/* No completion proves that it arrived, so every reason why it might not is ruled out. */
	return !has_error(sender) && !g_hash_table_contains(q->stuck, sender) &&
	       has_receive(peer) &&
	       (host_device_of(q->model, sender) == host_device_of(q->model, peer) ||
		time_outs(noted_port(sender)) == 0);
}

static bool needs_peer(const struct connection *sender)
{
	if (sender->failed[SEND].completion)
		return status_of(sender->failed[SEND].completion) == IBV_WC_RETRY_EXC_ERR;
	if (sender->qp->is_sampled)
		return NUMBER(sender->qp->object.sample, sends) > 0;
	return (sender->awaited && source_has_all(sender->awaited->source, EV(completion))) ||
	       (messages_match(sender) && sender->messages > sender->peer->received);
}

static void add_wait(const struct wait_trouble *t, const struct connection *sender)
{
	const struct finding *stuck = g_hash_table_lookup(t->q->stuck, sender);
	const struct event *post = sender->awaited ?: sender->last_message;
	enum wait_evidence evidence = WAIT_OUTSTANDING;

	if (!sender->peer || outcome_of(t, owner_of(sender))->ending == FINISHED ||
	    owner_of(sender) == owner_of(sender->peer) || end_of(t->q, sender->peer) ||
	    !needs_peer(sender))
		return;
	if (lies_unpolled(t->q, sender))
		evidence = WAIT_UNPOLLED;
	else if (stuck && stuck->cause == RECEIVER_NOT_READY &&
		 has_waited(t->q, sender, sender->awaited))
		evidence = WAIT_NOT_READY;
	wait_add(t->graph, sender, evidence, post ? post->time : 0);
}

/* Whether the process closed what it worked with. Sets saw_error if a request of it failed. */
static bool has_closed(const struct inquiry *q, const struct process *process, bool *saw_error)
{
	const GPtrArray *objects = objects_of(q, process);
	bool has_qps = false, open_qp = false, open_device = false;

	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];
		const struct connection *c = connection_of(object);

		open_device |= object->kind == OBJECT_DEVICE && !object->freed;
		has_qps |= c != NULL;
		open_qp |= c && !end_of(q, c);
		*saw_error |= has_error(c);
	}
	/* Libraries make and destroy a QP to probe the device. */
	return has_qps && process->first_send ? !open_qp : !open_device;
}

static enum ending ending_of(const struct inquiry *q, const struct process *process,
			     bool *saw_error)
{
	const struct lifetime *lifetime = &process->lifetime;

	if ((has_closed(q, process, saw_error) || !lifetime->exit_status) && !*saw_error)
		return FINISHED;
	/* A launcher ends its ranks with these signals, so they show no fault of this one. */
	if (lifetime->interrupted || lifetime->signal == SIGTERM || lifetime->signal == SIGINT ||
	    lifetime->signal == SIGHUP)
		return CUT_OFF;
	if (lifetime->signal == SIGABRT || lifetime->signal == SIGPIPE || lifetime->exit_status > 0)
		return GAVE_UP;
	return lifetime->signal > 0 ? CRASHED : CUT_OFF;
}

/* Host by host, and by when each process was last alive. */
static int by_end(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	if (a->host != b->host)
		return a->host->index < b->host->index ? -1 : 1;
	return (last_alive(a) > last_alive(b)) - (last_alive(a) < last_alive(b));
}

/* Without an exit status, a rank gave up if it was needed and was the first by far to leave its host. */
static void find_early_exits(const struct wait_trouble *t, const struct job *job)
{
	g_autoptr(GPtrArray) ranks = g_ptr_array_new();
	struct process **all;
	size_t gave_up = 0;

	for (guint i = 0; i < job->processes->len; i++)
		if (outcome_of(t, job->processes->pdata[i])->ending != FINISHED)
			g_ptr_array_add(ranks, job->processes->pdata[i]);
	g_ptr_array_sort(ranks, by_end);
	all = (struct process **)ranks->pdata;
	for (guint i = 0; i < ranks->len; i++) {
		struct outcome *outcome = outcome_of(t, all[i]);

		if (outcome->ending == CUT_OFF && all[i]->lifetime.ended &&
		    !all[i]->lifetime.interrupted && (!i || all[i - 1]->host != all[i]->host) &&
		    i + 1 < ranks->len && all[i + 1]->host == all[i]->host &&
		    last_alive(all[i + 1]) - last_alive(all[i]) >= HEAD_START &&
		    node_of(t, all[i])->evidence)
			outcome->ending = GAVE_UP;
		gave_up += outcome->ending == GAVE_UP && !outcome->saw_error;
	}
	for (guint i = 0; i < ranks->len; i++)
		outcome_of(t, all[i])->ranks_that_gave_up = gave_up;
}

/* When one rank gives up, a launcher kills the rest. Those had long been silent by then. */
static void find_late_kills(const struct wait_trouble *t, const struct job *job)
{
	int64_t first_exit = INT64_MAX;

	for (guint i = 0; i < job->processes->len; i++) {
		const struct process *rank = job->processes->pdata[i];

		if (outcome_of(t, rank)->ending == GAVE_UP && rank->lifetime.ended)
			first_exit = MIN(first_exit, rank->lifetime.ended);
	}
	for (guint i = 0; i < job->processes->len; i++) {
		const struct process *rank = job->processes->pdata[i];

		if (outcome_of(t, rank)->ending == CRASHED && rank->lifetime.signal == SIGKILL &&
		    rank->lifetime.ended >= first_exit && final_silence(rank) >= LONG_WAIT)
			outcome_of(t, rank)->ending = CUT_OFF;
	}
}

/* A process that had long been waiting when the signal came gave up, and did not crash. */
static void find_watchdog(const struct wait_trouble *t, const struct process *process)
{
	struct outcome *outcome = outcome_of(t, process);
	const struct wait *wait = node_of(t, process)->blocked;
	int32_t signal = process->lifetime.signal;

	/* These two have other senders, so the trace must show the wait. */
	if (signal == SIGKILL || signal == SIGABRT)
		outcome->by_watchdog = wait && wait->evidence != WAIT_ASKED && fell_still(process);
	else
		outcome->by_watchdog = ended_by_watchdog(process);
	outcome->by_watchdog &= outcome->ending >= GAVE_UP;
	if (outcome->by_watchdog)
		outcome->ending = GAVE_UP;
}

static void note_fault(const struct wait_trouble *t, struct finding *finding)
{
	if (finding->process && !finding->is_silent && finding->rank <= RANK_FAILED_CALL &&
	    !outcome_of(t, finding->process)->fault)
		outcome_of(t, finding->process)->fault = finding;
}

/* Processes are judged in this order. The first that is blamed takes its job as victims. */
enum suspicion {
	CRASH,
	SUDDEN_EXIT,
	STOP,
	WAITS_FOR_NOBODY,
	WAITS,
	/* It may have timed out, or have met another's fault. */
	LATE_EXIT,
};

static enum suspicion suspicion_of(const struct wait_trouble *t, const struct process *process)
{
	const struct outcome *outcome = outcome_of(t, process);

	if (outcome->ending == CRASHED && !outcome->saw_error)
		return CRASH;
	if (outcome->by_watchdog)
		return node_of(t, process)->evidence & WAIT_UNPOLLED ? WAITS : LATE_EXIT;
	if (outcome->ending >= GAVE_UP)
		return outcome->saw_error || final_silence(process) >= LONG_WAIT ? LATE_EXIT :
										   SUDDEN_EXIT;
	if (time_stopped(process) >= LONG_WAIT)
		return STOP;
	return node_of(t, process)->blocked ? WAITS : WAITS_FOR_NOBODY;
}

/* It was ended from outside, gave up, or was killed after it had long been silent. */
static bool is_ended_by_others(const void *t, const struct process *rank, const struct wait *wait)
{
	const struct outcome *outcome = outcome_of(t, rank);

	if (outcome->ending != CRASHED)
		return outcome->ending != FINISHED && !rank->dump;
	return outcome->saw_error ||
	       (rank->lifetime.signal == SIGKILL && final_silence(rank) >= LONG_WAIT);
}

static bool cites_process(const struct inquiry *q, const struct finding *finding,
			  const struct process *process)
{
	for (guint i = 0; i < finding->evidence->len; i++)
		if (event_process(q->model, finding->evidence->pdata[i]) == process)
			return true;
	return false;
}

/* Whether the finding is only what the blamed process, dead or stuck, did to its peers. */
static bool is_effect(const struct inquiry *q, const struct finding *finding,
		      const struct finding *root, const struct process *blamed)
{
	if (finding == root || finding->affected || finding->cause == PROCESS_DIED ||
	    finding->cause == NOT_POLLING || finding->rank > RANK_UNKNOWN)
		return false;
	if (finding->cause == RECEIVER_NOT_READY || finding->cause == CQ_OVERRUN)
		return root->circle || cites_process(q, finding, blamed);
	if (finding->cause == PEER_QP_MISSING && finding->rank == RANK_EFFECT)
		return true;
	return finding->rank > RANK_FAULT && !(finding->process->host == blamed->host &&
					       finding->culprit->time < blamed->last_traffic);
}

static void fold_effect(const struct wait_trouble *t, struct finding *finding)
{
	const struct process *blamed = finding->process ? node_of(t, finding->process)->root : NULL;
	struct finding *root = blamed ? outcome_of(t, blamed)->verdict : NULL;

	if (!root || !is_effect(t->q, finding, root, blamed))
		return;
	root->symptom = root->symptom ?: finding->symptom;
	cite(root, finding->symptom);
	finding->is_silent = true;
	finding->rank = RANK_NOTE;
	finding->follows = NULL;
}

void judge_waits(struct inquiry *q, struct wait_node *graph)
{
	const struct model *model = q->model;
	g_autoptr(GPtrArray) processes = g_ptr_array_new();
	g_autofree struct outcome *outcomes = g_new0(struct outcome, model->processes->len);
	struct wait_trouble t = { q, .graph = graph, .outcomes = outcomes };

	g_ptr_array_extend(processes, model->processes, NULL, NULL);
	for (guint i = 0; i < processes->len; i++)
		outcomes[i].ending = ending_of(q, processes->pdata[i], &outcomes[i].saw_error);
	for (guint i = 0; i < model->qps->len; i++)
		add_wait(&t, AS(qp, model->qps->pdata[i])->connection);
	demand_add_waits(model, graph, WAIT_ASKED);
	for (guint i = 0; i < processes->len; i++)
		find_watchdog(&t, processes->pdata[i]);
	for (guint i = 0; i < model->jobs->len; i++) {
		find_late_kills(&t, model->jobs->pdata[i]);
		find_early_exits(&t, model->jobs->pdata[i]);
	}
	for (guint i = 0; i < q->all->len; i++)
		note_fault(&t, q->all->pdata[i]);
	add_abandoned_waits(&t);
	blame_network(q, graph, is_ended_by_others, &t);
	g_ptr_array_sort(processes, by_end);
	for (enum suspicion round = CRASH; round <= LATE_EXIT; round++) {
		for (guint i = 0; i < processes->len; i++) {
			t.process = processes->pdata[i];
			/* Only a recorder knows whether a silent process is alive. */
			if (t.process->noted && t.process->last_work &&
			    !node_of(&t, t.process)->root && suspicion_of(&t, t.process) == round)
				judge(q, ON_WAITS, &t);
		}
	}
	for (guint i = 0; i < q->all->len; i++)
		fold_effect(&t, q->all->pdata[i]);
}
