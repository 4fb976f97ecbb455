// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pathless.h"

#include "dumps.h"
#include "jobs.h"
#include "join.h"
#include "tables.h"
#include "wait_graph.h"

/* More packets than a send queue holds. */
#define FAR_APART (1 << 20)
#define PSN_RANGE (1 << 24)
#define MOST_CANDIDATES 4096

static int64_t psn_distance(const struct connection *sender, const struct connection *receiver)
{
	int64_t next = NUMBER(kernel_qp(sender->qp), sq_psn),
		expected = NUMBER(kernel_qp(receiver->qp), rq_psn);
	int64_t gap = (next - expected) & (PSN_RANGE - 1);

	/* A QP that only receives has no send PSN yet. */
	if (next < 0 || expected < 0 || attributes(sender)->qp_state == IBV_QPS_RTR)
		return 0;
	return MIN(gap, PSN_RANGE - gap);
}

/* Smaller is likelier; negative if the two cannot be a pair. */
static int64_t distance(const struct model *model, const struct connection *a,
			const struct connection *b)
{
	int64_t packets = psn_distance(a, b) + psn_distance(b, a);
	const struct job *job = owner_of(a)->job;

	if (a->qp->type != b->qp->type || packets > FAR_APART ||
	    owner_of(a)->job != owner_of(b)->job ||
	    (!a->lacks_path && !path_leads_to(model, a->attributes, b)) ||
	    (!b->lacks_path && !path_leads_to(model, b->attributes, a)))
		return -1;
	/*
	 * Mirrored numbers within one process are more often those of two connections to another.
	 * UCX also connects a QP to itself.
	 */
	if (owner_of(a) == owner_of(b))
		return (job ? (int32_t)job->ranks->len == job->size : !packets) ? FAR_APART + 1 :
										  -1;
	return packets;
}

static struct connection *likeliest(const struct model *model, GHashTable *by_numbers,
				    const struct connection *c)
{
	const GPtrArray *others =
		pair_lookup(by_numbers, attributes(c)->dest_qp_num, c->qp->number);
	struct connection *best = NULL;
	int64_t least = INT64_MAX;

	for (guint i = 0; others && others->len <= MOST_CANDIDATES && i < others->len; i++) {
		struct connection *other = others->pdata[i];
		int64_t far = c->lacks_path || other->lacks_path ? distance(model, c, other) : -1;

		if (far >= 0 && far <= least)
			best = far < least ? other : NULL;
		least = far >= 0 ? MIN(least, far) : least;
	}
	return best;
}

void join_pathless(struct model *model)
{
	g_autoptr(GHashTable) by_numbers = pair_lists_new();
	g_autoptr(GPtrArray) pathless = g_ptr_array_new();

	for (guint i = 0; i < model->qps->len; i++) {
		struct connection *c = AS(qp, model->qps->pdata[i])->connection;

		if (c->peer || !owner_of(c)->dump || attributes(c)->dest_qp_num < 0)
			continue;
		g_ptr_array_add(pair_list(by_numbers, c->qp->number, attributes(c)->dest_qp_num),
				c);
		if (c->lacks_path)
			g_ptr_array_add(pathless, c);
	}
	for (guint i = 0; i < pathless->len; i++) {
		struct connection *c = pathless->pdata[i], *peer = likeliest(model, by_numbers, c);

		if (!peer || likeliest(model, by_numbers, peer) != c)
			continue;
		c->peer = c->target = peer;
		peer->peer = peer->target = c;
		c->unmatched_sender = peer->unmatched_sender = NULL;
	}
}
