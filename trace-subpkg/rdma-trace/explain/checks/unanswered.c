// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The CM waits for the program at the other end: cm-unanswered. */
#include <rdma/rdma_cma.h>

#include "explain/checks.h"
#include "explain/endings.h"
#include "model/listeners.h"

struct finding *backlog_overflowed(struct event_trouble *t)
{
	const struct overflow *overflow = overflow_at(t->q->model, TEXT(t->event, dst_addr));
	const struct event *listen = overflow ? overflow->listener->listen : NULL;
	struct finding *finding;

	if (!overflow ||
	    (t->trigger == ON_CM_ERROR && NUMBER(t->event, event) != RDMA_CM_EVENT_UNREACHABLE))
		return NULL;
	finding = found(
		listen,
		"the listener at {0} never got {1}: its backlog of {2} was full, so the kernel dropped what came. One from {3} went unanswered for {4}",
		"Pass rdma_listen a backlog for all the clients that may connect at once, and get each "
		"request's event promptly.",
		STR(TEXT(overflow->example, dst_addr)),
		COUNT(overflow->dropped, "connection request"), INT(NUMBER(listen, backlog)),
		PROCESS(event_process(t->q->model, overflow->example)), DURATION(overflow->waited));
	if (t->process != overflow->listener->process)
		finding_add_affected(finding, t->process);
	return cite(finding, overflow->example, t->event);
}

/* The other end's id, if it still exists and has been told of the disconnect. */
static const struct cm_id *told_peer(const struct cm_id_trouble *t)
{
	const struct event *closing = t->cm_id->closing;
	GHashTableIter iterator;
	void *value;

	g_hash_table_iter_init(&iterator, t->q->model->cm_ids);
	while (g_hash_table_iter_next(&iterator, NULL, &value)) {
		const struct event *told = AS(cm_id, value)->hung_up;

		if (told && g_str_equal(TEXT(told, src_addr), TEXT(closing, dst_addr)) &&
		    g_str_equal(TEXT(told, dst_addr), TEXT(closing, src_addr)))
			return value;
	}
	return NULL;
}

struct finding *disconnect_unanswered(struct cm_id_trouble *t)
{
	struct process *process = t->cm_id->process;
	const struct event *closing = t->cm_id->closing;
	int64_t waited = last_alive(process) - closing->time;
	const struct cm_id *peer;
	struct finding *finding;

	/* A listener sleeps in that call whether it waits for this event or not. */
	if (!process->cm_sleep || process->listens || !fell_still(process) || waited < LONG_WAIT ||
	    process->last_progress > closing->time || is_explained(t->q, process) ||
	    !source_has_all(closing->source, EV_CM(get_cm_event)))
		return NULL;
	peer = told_peer(t);
	if (!peer || peer->is_closed || peer->destroying ||
	    last_alive(peer->process) - peer->hung_up->time < LONG_WAIT ||
	    !source_has_all(peer->hung_up->source, EV_CM(disconnect)))
		return NULL;
	finding = found(
		peer->hung_up,
		"RDMA_CM_EVENT_DISCONNECTED from {0} was not answered with rdma_disconnect, so {1} waited for {2} in rdma_get_cm_event for its own",
		"On RDMA_CM_EVENT_DISCONNECTED, call rdma_disconnect or destroy the id: until then "
		"the end that disconnected first gets its event only by a time-out.",
		STR(TEXT(peer->hung_up, dst_addr)), PROCESS(process), DURATION(waited));
	if (process != peer->process)
		finding_add_affected(finding, process);
	return cite(finding, closing, process->cm_sleep);
}
