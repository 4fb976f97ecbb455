// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The peer left without a crash, and a process still waits for it: process-died, peer-qp-missing. */
#include "explain/checks.h"
#include "explain/endings.h"
#include "explain/waits.h"

#define WAITED ", and {1} then waited for {2} for a message on {3}"
#define WAIT_FIX                                                                               \
	"Find out why that end left so soon. Posted receives never fail when a peer goes, so " \
	"have the waiter watch for it: by a time-out, a heartbeat or the CM's events."

static bool is_abandoned(const void *t, const struct process *other, const struct wait *wait)
{
	return wait ? wait->evidence == WAIT_ABANDONED :
		      outcome_of(t, other)->ending != FINISHED && fell_still(other);
}

static struct finding *left(struct wait_trouble *t, const struct wait *wait,
			    const struct event *culprit, const char *summary)
{
	g_autoptr(GPtrArray) victims =
		wait_victims(t->graph, t->process, WAIT_ABANDONED, is_abandoned, t);
	const struct lifetime *lifetime = &t->process->lifetime;

	return blame_process(t,
			     outcome_of(t, t->process)->fault ?:
				     found(culprit, summary, WAIT_FIX, TIME(lifetime->ended),
					   PROCESS(wait->waiter),
					   DURATION(last_alive(wait->waiter) - wait->since),
					   OBJECT(&wait->sender->qp->object), QP(wait->other_end),
					   INT(lifetime->exit_status), INT(lifetime->signal)),
			     victims);
}

struct finding *ended_too_soon(struct wait_trouble *t)
{
	const struct wait *wait = first_wait(node_of(t, t->process), WAIT_ABANDONED);

	if (!wait || end_of(t->q, wait->other_end))
		return NULL;
	return left(t, wait, t->process->last_work,
		    "the process ended at {0}[ with status {5}][ by signal {6}]" WAITED);
}

struct finding *closed_too_soon(struct wait_trouble *t)
{
	const struct wait *wait = first_wait(node_of(t, t->process), WAIT_ABANDONED);

	if (!wait)
		return NULL;
	return left(t, wait, end_of(t->q, wait->other_end), "the process closed {4}" WAITED);
}

/* Whether the process has no connection left, and so nothing else to wait for. */
static bool is_last_connection(const struct cm_id_trouble *t)
{
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, t->q->model->cm_ids);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct cm_id *other = value;

		if (other->process == t->cm_id->process && other->connected && !other->is_closed &&
		    !other->hung_up)
			return false;
	}
	return true;
}

static const struct connection *open_connection_of(const struct cm_id_trouble *t)
{
	const GPtrArray *all =
		indexed(t->q, QPS_WITH_NUMBER, NUMBER(t->cm_id->connected, qp_num), 0);

	for (guint i = 0; i < all->len; i++)
		if (owner_of(all->pdata[i]) == t->cm_id->process && !end_of(t->q, all->pdata[i]))
			return all->pdata[i];
	return NULL;
}

/* This needs no trace of the peer, and so holds on iWARP too. */
struct finding *waits_after_hang_up(struct cm_id_trouble *t)
{
	const struct process *process = t->cm_id->process;
	const struct event *hung_up = t->cm_id->hung_up;
	const struct connection *c;
	bool has_receives;

	if (process->listens || !fell_still(process) || !was_cut_short(process) ||
	    last_alive(process) - hung_up->time < LONG_WAIT ||
	    process->last_progress > hung_up->time)
		return NULL;
	c = open_connection_of(t);
	has_receives = c && c->receives > c->received && !c->first_flush;
	if ((!has_receives && !process->cm_sleep) || !is_last_connection(t) ||
	    is_explained(t->q, process))
		return NULL;
	return cite(
		found(hung_up,
		      "the peer at {0} disconnected, and the process then waited for {1} {2}",
		      "On RDMA_CM_EVENT_DISCONNECTED, call rdma_disconnect, which flushes the receives, "
		      "and stop waiting: nothing more comes from that peer.",
		      STR(TEXT(hung_up, dst_addr)), DURATION(last_alive(process) - hung_up->time),
		      PHRASE(has_receives ? "with receives posted on {3}" : "in rdma_get_cm_event"),
		      QP(c)),
		t->cm_id->connected, process->cm_sleep);
}
