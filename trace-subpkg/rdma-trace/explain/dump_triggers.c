// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The waits that a dump shows, and the troubles of dumped processes. */
#include "model/counters.h"
#include "model/on_demand.h"
#include "model/threads.h"
#include "locate.h"
#include "triggers.h"

/* Absent if the dump does not tell, or the queue moved. */
static int64_t receives_of(const struct qp *qp)
{
	const struct event *shared = qp->srq ? qp->srq->object.queues : NULL;
	const struct event *own = qp->object.queues;

	if (own && shared && !DUMPED(shared, srq_queue)->moved)
		return DUMPED(shared, srq_queue)->receives;
	if (own && !qp->srq && !DUMPED(own, qp_queues)->receives_moved)
		return DUMPED(own, qp_queues)->receives;
	return RDMA_ABSENT;
}

/* Why the peer does not take the sender's message, or 0. */
static enum wait_evidence why_stuck(const struct connection *sender)
{
	const struct rdma_core_dump_qp_queues *sends = stuck_sends(sender);
	const struct connection *peer = sender->peer;
	const struct event *entries;
	int64_t receives;

	if (!sends || sends->needs_receive != 1 || !is_reliable(sender) || !peer || !peer->ready ||
	    peer->ended || kernel_error(peer->qp))
		return 0;
	/* A peer that has no receive says so. If the port only times out, the message never came. */
	if (time_outs(noted_port(sender)) > 0 && !rnr_retries(noted_port(sender)) &&
	    sender->port != peer->port)
		return 0;
	receives = receives_of(peer->qp);
	/* A long message may have taken its receive, unless the port counts RNR retries. */
	if (!receives && (rnr_retries(noted_port(sender)) > 0 || sends->length <= SURELY_QUICK))
		return WAIT_NO_RECEIVES;
	/* Some providers count a receive as posted until its completion is polled. */
	entries = peer->qp->cq[RECV] ? peer->qp->cq[RECV]->object.queues : NULL;
	return receives > 0 && NUMBER(entries, messages) >= receives ? WAIT_RECEIVES_USED : 0;
}

static void add_wait(struct wait_node *graph, const struct connection *sender,
		     enum wait_evidence evidence)
{
	if (owner_of(sender)->dump->event && evidence)
		wait_add(graph, sender, evidence, first_look(owner_of(sender)));
}

/* A messaging library's waits show in a stack, but for those that a GPU does. */
static bool is_busy(const struct dump *dump)
{
	return dump->uses_messaging && !dump->uses_gpu && !dump->was_seen_waiting &&
	       dump->lead->place;
}

static void add_waits(const struct inquiry *q, struct wait_node *graph)
{
	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *object = q->objects->pdata[i];
		const struct connection *c = connection_of(object);
		struct dump *dump = object->process->dump;

		if (!object->queues)
			continue;
		if (c)
			add_wait(graph, c, why_stuck(c));
		if (object->kind != OBJECT_CQ)
			continue;
		dump->has_completions |= NUMBER(object->queues, waiting) > 0;
		if (!dump->unpolled && NUMBER(object->queues, messages) > 0)
			dump->unpolled = AS(cq, object);
	}
	for (guint i = 0; i < q->objects->len; i++) {
		const struct connection *c = connection_of(q->objects->pdata[i]);
		const struct dump *dump = c && c->qp->object.queues && c->peer && !c->peer->ended ?
						  owner_of(c)->dump :
						  NULL;

		if (dump && owner_of(c) != owner_of(c->peer) && !dump->moved &&
		    !dump->has_completions && !is_busy(dump))
			add_wait(graph, c, WAIT_IDLE);
	}
}

/*
 * A stack does not say whom a rank waits for. It is one of those that do not wait: a stopped one
 * if there is any. Where most ranks are at work, none of them is late.
 */
static void add_waits_in_calls(const struct dumped_job *job, struct wait_node *graph)
{
	g_autoptr(GPtrArray) waiters = g_ptr_array_new(), stopped = g_ptr_array_new();
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	const GPtrArray *late;
	bool queues_tell = false;

	for (guint i = 0; i < job->processes->len; i++) {
		struct process *rank = job->processes->pdata[i];

		queues_tell |= graph[rank->index].evidence & WAIT_ASKS;
		if (waits_in_call(rank))
			g_ptr_array_add(waiters, rank);
		else if (dump_is_stopped(rank))
			g_ptr_array_add(stopped, rank);
		else if (rank->dump->lead && !graph[rank->index].blocked)
			g_ptr_array_add(others, rank);
	}
	late = stopped->len ? stopped : others;
	if (!waiters->len || !late->len ||
	    (late == others && (queues_tell || late->len > waiters->len)))
		return;
	for (guint i = 0; i < waiters->len + late->len - 1; i++) {
		struct process *waiter = waiters->pdata[i < waiters->len ? i : 0];

		wait_insert(graph,
			    (struct wait){ waiter,
					   late->pdata[i < waiters->len ? 0 : i - waiters->len + 1],
					   WAIT_IN_CALL, first_look(waiter) });
	}
}

static bool is_victim(const void *context, const struct process *other, const struct wait *wait)
{
	const struct hang_trouble *t = context;
	const struct wait_node *node = node_of(t, other);

	/* A stopped process waits for nobody. */
	if (dump_is_stopped(other))
		return false;
	if (node->root || wait->evidence != WAIT_IDLE)
		return !node->root;
	/* An idle process that blocks others, and is not blocked itself, is a root of its own. */
	if (node->evidence & (WAITS_STUCK | WAITS_FOR_WORK) && !node->blocked &&
	    (node->evidence & WAIT_ASKS || !waits_in_call(other)))
		return false;
	/* Ranks need each other. A server's other clients may simply have nothing to say. */
	return (other->job && other->job == wait->target->job) ||
	       (wait->target == t->process && !(node_of(t, t->process)->evidence & WAITS_STUCK));
}

static void judge_roots(struct inquiry *q, struct wait_node *graph, enum trigger trigger,
			bool in_circles)
{
	for (guint i = 0; i < q->model->processes->len; i++) {
		struct hang_trouble t = { q, q->model->processes->pdata[i], graph };
		g_autoptr(GPtrArray) circle = NULL;
		g_autoptr(GPtrArray) victims = NULL;
		struct finding *finding;

		if (!t.process->dump || !t.process->dump->event || graph[i].root)
			continue;
		/* A GPU may only be computing while all its peers have asked for messages. */
		if (in_circles && graph[i].blocked && graph[i].blocked->evidence == WAIT_ASKS)
			continue;
		/* A process that is blocked itself is at fault only as part of a circle. */
		t.circle = circle = in_circles ? wait_circle(graph, t.process) : NULL;
		if (in_circles ? !circle : graph[i].blocked != NULL)
			continue;
		finding = judge(q, trigger & hang_triggers, &t);
		if (!finding)
			continue;
		finding->circle = g_steal_pointer(&circle);
		if (finding->rank == RANK_NOTE)
			continue;
		victims = wait_victims(graph, t.process, WAITS_DUMPED, is_victim, &t);
		blame(graph, t.process, finding, victims);
	}
}

static void judge_senders(struct inquiry *q, const struct wait_node *graph)
{
	for (guint i = 0; i < q->objects->len; i++) {
		struct connection *c = connection_of(q->objects->pdata[i]);
		struct finding *finding;

		if (!c || !owner_of(c)->dump || !owner_of(c)->dump->event || has_error(c))
			continue;
		if (c->ready && !c->ended &&
		    (kernel_error(c->qp) || ended_inactive(noted_port(c))) &&
		    judge_requests(&(struct send_trouble){ q, ON_DEAD_QP, c, c->peer }))
			continue;
		if (!stuck_sends(c) || (c->peer && graph[owner_of(c->peer)->index].root &&
					graph[owner_of(c)->index].root))
			continue;
		finding = judge_requests(&(struct send_trouble){ q, ON_STUCK, c, c->peer });
		/* A sender that only waits for its peer needs no note: it is listed as affected. */
		if (finding && finding->rank == RANK_NOTE && why_stuck(c))
			finding->is_silent = true;
	}
}

static void judge_jobs(struct inquiry *q, struct wait_node *graph)
{
	g_autoptr(GHashTable) with_faults = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < q->all->len; i++) {
		const struct finding *finding = q->all->pdata[i];

		if (finding->rank < RANK_ADVICE && finding->process)
			g_hash_table_add(with_faults, finding->process->job);
	}
	for (guint i = 0; i < q->model->dumped_jobs->len; i++) {
		const struct dumped_job *job = q->model->dumped_jobs->pdata[i];
		struct finding *finding;

		if (!job->job || job->progress == PROGRESS_MOVING ||
		    g_hash_table_contains(with_faults, job->job))
			continue;
		finding = JUDGE(job, q, ON_STANDSTILL, job, graph);
		for (guint j = 0; finding && j < job->processes->len; j++) {
			struct process *rank = job->processes->pdata[j];

			graph[rank->index].root = finding->process ?: rank;
			if (!finding->alike || !g_ptr_array_find(finding->alike, rank, NULL))
				finding_add_affected(finding, rank);
		}
	}
}

void judge_dumps(struct inquiry *q, struct wait_node *graph)
{
	if (!q->model->dumped_jobs->len)
		return;
	/* A dump is of another moment than a recording's end, so no circle may join the two. */
	for (guint i = 0; i < q->model->processes->len; i++)
		graph[i].blocked = NULL;
	add_waits(q, graph);
	demand_add_waits(q->model, graph, WAIT_ASKS);
	for (guint i = 0; i < q->model->dumped_jobs->len; i++) {
		const struct dumped_job *job = q->model->dumped_jobs->pdata[i];

		if (job->job && job->pause && job->progress != PROGRESS_MOVING)
			add_waits_in_calls(job, graph);
	}
	judge_roots(q, graph, ON_HANG, false);
	judge_roots(q, graph, ON_HANG, true);
	judge_senders(q, graph);
	locate_losses(q);
	blame_network(q, graph, NULL, NULL);
	judge_jobs(q, graph);
	/* Last, so that advice hides no fault. */
	judge_roots(q, graph, ON_NO_FAULT, false);
	for (guint i = 0; i < q->model->processes->len; i++) {
		struct process *process = q->model->processes->pdata[i];

		if (!process->dump || !process->dump->event)
			continue;
		JUDGE(process, q, ON_DUMP, process);
		judge_if_new(q, ON_PAST, process->dump->past, process);
	}
}
