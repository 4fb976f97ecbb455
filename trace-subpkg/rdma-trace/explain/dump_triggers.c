// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The waits that a dump shows, and the troubles of dumped processes. */
#include "counters.h"
#include "model/dumps.h"
#include "triggers.h"

/* A longer message may have taken its receive and be under way, unless the port counts RNR retries. */
#define SURELY_QUICK (1 << 20)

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

	if (!sends || sends->needs_receive != 1 || sender->qp->type != IBV_QPT_RC || !peer ||
	    !peer->ready || peer->ended || kernel_error(peer->qp))
		return 0;
	receives = receives_of(peer->qp);
	if (!receives && (rnr_retries(noted_port(sender)) > 0 || sends->length <= SURELY_QUICK))
		return WAIT_NO_RECEIVES;
	/* Some providers count a receive as posted until its completion is polled. */
	entries = peer->qp->cq[RECV] ? peer->qp->cq[RECV]->object.queues : NULL;
	return receives > 0 && NUMBER(entries, messages) >= receives ? WAIT_RECEIVES_USED : 0;
}

static void add_wait(struct wait_node *graph, const struct connection *sender,
		     enum wait_evidence evidence)
{
	const struct event *look = owner_of(sender)->dump->event;

	if (look && evidence)
		wait_add(graph, sender, evidence, look->time - MAX(NUMBER(look, pause_ns), 0));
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
		const struct process *peer = c && c->peer && !c->ended ? owner_of(c->peer) : NULL;

		if (peer && peer != owner_of(c) && c->peer->qp->object.queues &&
		    !peer->dump->moved && !peer->dump->has_completions)
			add_wait(graph, c->peer, WAIT_IDLE);
	}
}

static bool is_victim(const void *context, const struct process *other, const struct wait *wait)
{
	const struct hang_trouble *t = context;
	const struct wait_node *node = node_of(t, other);

	if (node->root || wait->evidence != WAIT_IDLE)
		return !node->root;
	/* An idle process that blocks others, and is not blocked itself, is a root of its own. */
	if (node->evidence & WAITS_STUCK && !node->blocked)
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

		if (!c || !stuck_sends(c) || !owner_of(c)->dump->event ||
		    (c->peer && graph[owner_of(c->peer)->index].root &&
		     graph[owner_of(c)->index].root))
			continue;
		finding = judge_requests(&(struct send_trouble){ q, ON_STUCK, c, c->peer });
		/* A sender that only waits for its peer needs no note: it is listed as affected. */
		if (finding && finding->rank == RANK_NOTE && why_stuck(c))
			finding->is_silent = true;
	}
}

void judge_dumps(struct inquiry *q, struct wait_node *graph)
{
	/* A dump is of another moment than a recording's end, so no circle may join the two. */
	for (guint i = 0; i < q->model->processes->len; i++)
		graph[i].blocked = NULL;
	add_waits(q, graph);
	judge_roots(q, graph, ON_HANG, false);
	judge_roots(q, graph, ON_HANG, true);
	judge_senders(q, graph);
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
