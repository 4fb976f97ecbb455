// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* MADs by attribute, and the time from each request that a process sent to its response. */
#include <infiniband/umad_types.h>

#include "mads.h"
#include "tables.h"

/* Some requests get neither a response nor a time-out. */
#define OPEN_KEPT 100000

static struct mad_figures *figures_for(struct process *process,
				       const struct rdma_core_umad_send_failed *e)
{
	struct mad_figures fresh = { .mgmt_class = e->mgmt_class, .attribute = e->attribute };

	for (guint i = 0; i < process->mads->len; i++) {
		struct mad_figures *figures = &g_array_index(process->mads, struct mad_figures, i);

		if (figures->mgmt_class == e->mgmt_class && figures->attribute == e->attribute)
			return figures;
	}
	g_array_append_val(process->mads, fresh);
	return &g_array_index(process->mads, struct mad_figures, process->mads->len - 1);
}

/* The response may be written first, if another thread receives it. */
static void pair_up(struct model *model, struct mad_figures *figures, struct pair key,
		    const struct event *event)
{
	const struct event *other = pair_lookup(model->open_mads, key.a, key.b);
	const struct event *request = event_is(event, EV_UMAD(send)) ? event : other;
	const struct event *response = request == event ? other : event;

	if (other && event_is(request, EV_UMAD(send)) && !event_is(response, EV_UMAD(send)) &&
	    event_begun(request) <= response->time) {
		if (event_is(response, EV_UMAD(recv)))
			latency_add(&figures->round_trip, response->time - event_begun(request));
		pair_remove(model->open_mads, key.a, key.b);
		return;
	}
	if (g_hash_table_size(model->open_mads) >= OPEN_KEPT)
		g_hash_table_remove_all(model->open_mads);
	pair_insert(model->open_mads, key.a, key.b, (void *)event_keep(event));
}

void mads_feed(struct model *model, struct process *process, const struct event *event)
{
	const struct rdma_core_umad_send_failed *e = RECORD(event, umad_send_failed);
	bool sent = event_is(event, EV_UMAD(send)), received = event_is(event, EV_UMAD(recv));
	struct mad_figures *figures;
	bool is_response;

	if (!sent && !received && !event_is(event, EV_UMAD(unanswered)))
		return;
	figures = figures_for(process, e);
	is_response = e->method & UMAD_METHOD_RESP_MASK || e->method == UMAD_METHOD_TRAP_REPRESS;
	figures->source = event->source;
	figures->sent += sent;
	figures->received += received;
	figures->unanswered += !sent && !received;
	figures->bad_status += is_response && e->status > 0;
	/* Requests that it serves are not timed. The kernel replaces a tid's upper half. */
	if (is_response == received && e->tid != RDMA_ABSENT)
		pair_up(model, figures,
			(struct pair){ (uint64_t)process->index << 32 | (uint32_t)e->fd,
				       (uint64_t)e->mgmt_class << 32 | (uint32_t)e->tid },
			event);
}
