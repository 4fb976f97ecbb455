// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "on_demand.h"

#include "dumps.h"
#include "lifetime.h"
#include "progress.h"
#include "tables.h"

/* NCCL has at most an eighth of a queue posted on demand, and otherwise all of it. */
#define MOST_OF_QUEUE 4

void demand_post(struct connection *receiver, const struct event *post)
{
	struct demand *demand = &owner_of(receiver)->demand;

	if (receiver->posts_ahead)
		return;
	if (VERBS(post, post_recv)->length ||
	    (receiver->receives && receiver->writes_before == demand->writes)) {
		receiver->posts_ahead = true;
		demand->posted -= MIN(demand->posted, receiver->receives - receiver->received);
		return;
	}
	receiver->writes_before = demand->writes;
	if (!demand->posted++)
		demand->since = post->time;
}

void demand_complete(struct connection *receiver, const struct event *completion)
{
	struct demand *demand = &owner_of(receiver)->demand;
	int64_t wait = MAX(completion->time - demand->since, 0);

	if (receiver->posts_ahead || receiver->receives <= receiver->received || !demand->posted)
		return;
	demand->posted--;
	demand->since = completion->time;
	demand->waited += wait;
	receiver->waited += wait;
	samples_add(&demand->waits, demand->count++, wait);
}

static bool is_between_two(const struct connection *c)
{
	return c->qp->type == IBV_QPT_RC && !c->qp->srq && c->peer && !c->peer->qp->srq &&
	       owner_of(c) != owner_of(c->peer);
}

static bool has_all_requests(const struct connection *c)
{
	const struct source *source = c->qp->object.source;

	return c->qp->queue[RECV].from_start && source_has_all(source, EV(post_recv)) &&
	       source_has_all(source, EV(post_send)) && source_has_all(source, EV(completion));
}

bool receives_on_demand(const struct connection *receiver)
{
	return is_between_two(receiver) && receiver->receives && !receiver->posts_ahead &&
	       receiver->writes_before != owner_of(receiver)->demand.writes &&
	       !receiver->peer->receives && has_all_requests(receiver) &&
	       has_all_requests(receiver->peer);
}

static bool is_usable(const struct connection *c)
{
	return !c->ended && !c->qp->object.freed && !c->failed[SEND].completion &&
	       !c->failed[RECV].completion && !kernel_error(c->qp);
}

static bool last_sent(const struct connection *c, const char *opcode)
{
	return g_str_equal(TEXT(c->qp->object.queues, last_opcode), opcode);
}

bool asks_for_message(const struct connection *receiver)
{
	const struct event *queues = receiver->qp->object.queues;
	const struct cq *cq = receiver->qp->cq[RECV];
	int64_t receives = NUMBER(queues, receives);

	/* Some providers count a receive as posted until its completion is polled. */
	return receives > 0 && receives <= receiver->qp->queue[RECV].capacity / MOST_OF_QUEUE &&
	       !NUMBER(queues, receives_moved) && !NUMBER(queues, receive_length) && cq &&
	       !NUMBER(cq->object.queues, messages);
}

bool has_open_demand(const struct connection *receiver)
{
	return is_between_two(receiver) && asks_for_message(receiver) &&
	       !NUMBER(receiver->peer->qp->object.queues, receives) && !stuck_sends(receiver) &&
	       !stuck_sends(receiver->peer) &&
	       (last_sent(receiver->peer, "") ||
		last_sent(receiver->peer, "IBV_WR_RDMA_WRITE_WITH_IMM"));
}

/* Whether this end writes the clear-to-sends. With several QPs to a peer, only one need do so. */
static bool clears(const struct connection *c, enum wait_evidence evidence)
{
	if (evidence == WAIT_ASKED)
		return receives_on_demand(c);
	return is_between_two(c) && last_sent(c, "IBV_WR_RDMA_WRITE");
}

/* Returns since when it waits for its peer's message, or 0. */
static int64_t waits_since(const struct connection *c, enum wait_evidence evidence)
{
	const struct process *process = owner_of(c);

	if (evidence == WAIT_ASKED)
		return receives_on_demand(c) && c->receives > MAX(c->received, c->peer->messages) &&
				       final_silence(process) >= LONG_WAIT ?
			       process->last_traffic :
			       0;
	return has_open_demand(c) && !dump_is_stopped(process) && stands_still(process) &&
			       stands_still(owner_of(c->peer)) ?
		       first_look(process) :
		       0;
}

static bool is_suspect(const struct wait_node *graph, const struct process *process,
		       enum wait_evidence evidence)
{
	return graph[process->index].evidence & evidence && !graph[process->index].blocked;
}

void demand_add_waits(const struct model *model, struct wait_node *graph,
		      enum wait_evidence evidence)
{
	/* By the receiver's and the sender's process. */
	g_autoptr(GHashTable) flows = pair_table_new(NULL);
	g_autoptr(GPtrArray) receivers = g_ptr_array_new(), held_up = g_ptr_array_new();

	for (guint i = 0; i < model->qps->len; i++) {
		struct connection *c = AS(qp, model->qps->pdata[i])->connection;

		if (!c->peer && is_usable(c))
			graph[owner_of(c)->index].asks_stranger |=
				asks_for_message(c) ||
				(!c->posts_ahead && c->receives > c->received);
		if (!clears(c, evidence) || !is_usable(c) || !is_usable(c->peer))
			continue;
		pair_insert(flows, owner_of(c)->index, owner_of(c->peer)->index, c);
		g_ptr_array_add(receivers, c);
	}
	for (guint i = 0; receivers->len && i < model->qps->len; i++) {
		const struct connection *c = AS(qp, model->qps->pdata[i])->connection;

		if (c->peer && pair_lookup(flows, owner_of(c)->index, owner_of(c->peer)->index) &&
		    is_usable(c) && is_usable(c->peer) && waits_since(c, evidence))
			wait_add(graph, c, evidence, waits_since(c, evidence));
	}
	/* Of two suspects, one that only sends to the other may be waiting for its clear-to-send. */
	for (guint i = 0; i < receivers->len; i++) {
		const struct connection *c = receivers->pdata[i];
		const struct process *receiver = owner_of(c), *sender = owner_of(c->peer);

		if (is_suspect(graph, receiver, evidence) && is_suspect(graph, sender, evidence) &&
		    !pair_lookup(flows, sender->index, receiver->index))
			g_ptr_array_add(held_up, c->peer);
	}
	for (guint i = 0; i < held_up->len; i++)
		wait_add(graph, held_up->pdata[i], evidence, 0);
}
