// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "offsets.h"
#include "tables.h"

/* Two clocks that nothing steers drift apart by less than one part in this. */
#define DRIFT 10000
/* No time is later than this either, so their sum cannot overflow. */
#define MOST_SHIFT (INT64_MAX / 2)

bool messages_match(const struct connection *sender)
{
	const struct object *from = &sender->qp->object;
	const struct object *to = sender->peer ? &sender->peer->qp->object : NULL;

	return to && sender->qp->type == IBV_QPT_RC && created_in_trace(from) &&
	       !sender->qp->is_sampled && !sender->peer->qp->is_sampled && created_in_trace(to) &&
	       source_has_all(from->source, EV(post_send)) &&
	       source_has_all(to->source, EV(completion));
}

const struct offset_bound *offset_bound(const struct model *model, const struct host *from,
					const struct host *to)
{
	return pair_lookup(model->offsets_by_hosts, from->index, to->index);
}

static void tighten(struct model *model, const struct offset_bound *seen)
{
	struct offset_bound *bound =
		pair_lookup(model->offsets_by_hosts, seen->from->index, seen->to->index);

	if (!bound) {
		bound = g_new(struct offset_bound, 1);
		g_ptr_array_add(model->offsets, bound);
		pair_insert(model->offsets_by_hosts, seen->from->index, seen->to->index, bound);
		*bound = *seen;
	} else if (seen->ahead < bound->ahead) {
		bound->ahead = seen->ahead;
		bound->time = seen->time;
	}
	bound->at_most = MIN(bound->at_most, seen->at_most);
}

static void add_connection(struct model *model, const struct connection *sender)
{
	const struct host *from = sender->qp->object.source->host,
			  *to = sender->peer->qp->object.source->host;
	const struct samples *sent = &sender->samples[SEND];

	for (uint32_t i = 0; from != to && i < sent->count; i++) {
		int64_t polled =
			samples_time(&sender->peer->samples[RECV], samples_ordinal(sent, i));

		if (polled)
			tighten(model, &(struct offset_bound){
					       from, to, polled - sent->times[i], sent->times[i],
					       polled - sender->not_before.times[i] });
	}
}

void offsets_find(struct model *model)
{
	for (guint i = 0; i < model->qps->len; i++) {
		const struct connection *connection = AS(qp, model->qps->pdata[i])->connection;

		if (messages_match(connection))
			add_connection(model, connection);
	}
	/* One post that returned late would skew the offset, so bound it by the other direction. */
	for (guint i = 0; i < model->offsets->len; i++) {
		struct offset_bound *there = model->offsets->pdata[i];
		const struct offset_bound *back = offset_bound(model, there->to, there->from);

		if (back)
			there->ahead = MAX(there->ahead, offset_range(there, back).least);
	}
}

struct offset_range offset_range(const struct offset_bound *there, const struct offset_bound *back)
{
	return (struct offset_range){ MIN(-back->at_most, there->at_most),
				      MAX(-back->at_most, there->at_most) };
}

int64_t earliest_at(const struct model *model, const struct host *from, const struct host *to,
		    int64_t time)
{
	const struct offset_bound *bound = offset_bound(model, from, to);
	int64_t since;

	if (from == to)
		return time;
	if (!bound)
		return RDMA_ABSENT;
	since = time - (bound->time + bound->ahead);
	return MAX(bound->time + MIN(since, INT64_MAX / 2 - bound->time / 2) - ABS(since) / DRIFT,
		   0);
}

int64_t *offsets_shifts(const struct model *model, guint hosts)
{
	int64_t *shifts = g_new0(int64_t, hosts), least = INT64_MAX;
	bool moved = true;

	/* Bellman-Ford. Clocks that drift may allow no answer: all then move on together. */
	for (guint round = 0; moved && round < hosts; round++) {
		moved = false;
		for (guint i = 0; i < model->offsets->len; i++) {
			const struct offset_bound *bound = model->offsets->pdata[i];
			int64_t needed = MIN(shifts[bound->from->index] - bound->ahead, MOST_SHIFT);

			moved |= needed > shifts[bound->to->index];
			shifts[bound->to->index] = MAX(shifts[bound->to->index], needed);
		}
	}
	for (guint i = 0; i < hosts; i++)
		least = MIN(least, shifts[i]);
	for (guint i = 0; i < hosts; i++)
		shifts[i] -= least;
	return shifts;
}
