// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "hang.h"

#include "counters.h"

/* With no counter to say otherwise, a longer message may have taken its receive and be under way. */
#define SURELY_QUICK (1 << 20)

const struct rdma_core_dump_qp_queues *stuck_sends(const struct connection *sender)
{
	const struct event *event = sender->qp->object.queues;
	const struct rdma_core_dump_qp_queues *queues = event ? DUMPED(event, qp_queues) : NULL;

	return queues && queues->unfinished > 0 && !queues->sends_moved && !sender->ended ? queues :
											    NULL;
}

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

static const struct rdma_core_dump_cq_queue *entries_of(const struct cq *cq)
{
	return cq && cq->object.queues ? DUMPED(cq->object.queues, cq_queue) : NULL;
}

static bool waits_for_receive(const struct connection *sender)
{
	const struct rdma_core_dump_qp_queues *sends = stuck_sends(sender);
	const struct connection *peer = sender->peer;

	return sends && sends->needs_receive == 1 && sender->qp->type == IBV_QPT_RC && peer &&
	       peer->ready && !peer->ended && !kernel_error(peer->qp);
}

bool peer_lacks_receive(const struct connection *sender)
{
	int64_t retries;

	if (!waits_for_receive(sender) || receives_of(sender->peer->qp) != 0)
		return false;
	retries = rnr_retries(noted_port(sender));
	return retries > 0 || stuck_sends(sender)->length <= SURELY_QUICK;
}

/* A provider that counts a receive until it is polled shows them all as posted. */
static bool peer_leaves_messages(const struct connection *sender)
{
	const struct rdma_core_dump_cq_queue *entries;

	if (!waits_for_receive(sender))
		return false;
	entries = entries_of(sender->peer->qp->cq[1]);
	return entries && receives_of(sender->peer->qp) > 0 &&
	       entries->messages >= receives_of(sender->peer->qp);
}

void hang_find(const struct inquiry *q, struct hang *hang)
{
	hang->count = q->model->processes->len;
	hang->of = g_new0(struct hung, hang->count);
	for (guint i = 0; i < hang->count; i++) {
		hang->of[i].blocked = g_ptr_array_new();
		hang->of[i].blocking = g_ptr_array_new();
	}
	for (guint i = 0; i < q->objects->len; i++) {
		struct object *object = q->objects->pdata[i];
		struct hung *owner = &hang->of[object->process->index];
		struct connection *c;

		if (!object->queues)
			continue;
		if (object->kind == OBJECT_CQ) {
			owner->has_waiting |= entries_of(AS(cq, object))->waiting > 0;
			if (!owner->unpolled && entries_of(AS(cq, object))->messages > 0)
				owner->unpolled = AS(cq, object);
		}
		c = object->kind == OBJECT_QP ? AS(qp, object)->connection : NULL;
		if (!c || !(peer_lacks_receive(c) || peer_leaves_messages(c)))
			continue;
		g_ptr_array_add(hang->of[process_of(c->peer)->index].blocking, c);
		if (process_of(c->peer) != object->process)
			g_ptr_array_add(owner->blocked, c);
	}
}

void hang_clear(struct hang *hang)
{
	for (guint i = 0; i < hang->count; i++) {
		g_ptr_array_unref(hang->of[i].blocked);
		g_ptr_array_unref(hang->of[i].blocking);
	}
	g_free(hang->of);
}

GPtrArray *hang_circle(const struct hang *hang, struct process *process)
{
	g_autoptr(GPtrArray) circle = g_ptr_array_new();
	struct process *next = process;

	while (circle->len < hang->count && hang->of[next->index].blocked->len) {
		g_ptr_array_add(circle, next);
		next = process_of(AS(connection, hang->of[next->index].blocked->pdata[0])->peer);
		if (next == process)
			return g_steal_pointer(&circle);
	}
	return NULL;
}

GPtrArray *idle_peers(const struct inquiry *q, const struct hang *hang,
		      const struct process *process)
{
	const GPtrArray *objects = objects_of(q, process);
	GPtrArray *peers = g_ptr_array_new();

	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];
		const struct connection *c =
			object->kind == OBJECT_QP ? AS(qp, object)->connection : NULL;
		struct process *peer = c && c->peer && !c->ended ? process_of(c->peer) : NULL;

		if (peer && peer != process && c->peer->qp->object.queues && !peer->dump->moved &&
		    !hang->of[peer->index].has_waiting)
			g_ptr_array_add(peers, peer);
	}
	return peers;
}

static void add_victim(struct hang *hang, struct process *victim, struct finding *finding,
		       GPtrArray *reached)
{
	if (hang->of[victim->index].root)
		return;
	hang->of[victim->index].root = finding;
	finding_add_affected(finding, victim);
	g_ptr_array_add(reached, victim);
}

void hang_blame(const struct inquiry *q, struct hang *hang, struct process *culprit,
		struct finding *finding)
{
	g_autoptr(GPtrArray) reached = g_ptr_array_new();

	hang->of[culprit->index].root = finding;
	g_ptr_array_add(reached, culprit);
	for (guint i = 0; i < reached->len; i++) {
		const struct process *process = reached->pdata[i];
		const GPtrArray *senders = hang->of[process->index].blocking;
		g_autoptr(GPtrArray) peers = idle_peers(q, hang, process);

		for (guint j = 0; j < senders->len; j++)
			add_victim(hang, process_of(senders->pdata[j]), finding, reached);
		/* Ranks need each other. A server's other clients may simply have nothing to say. */
		for (guint j = 0; j < peers->len; j++) {
			struct process *peer = peers->pdata[j];
			const struct hung *hung = &hang->of[peer->index];

			if (((peer->job && peer->job == process->job) || (!i && !senders->len)) &&
			    (!hung->blocking->len || hung->blocked->len))
				add_victim(hang, peer, finding, reached);
		}
	}
}
