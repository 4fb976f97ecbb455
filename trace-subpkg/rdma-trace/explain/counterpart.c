// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "accesses.h"
#include "counterpart.h"

/* How many QPs are tried from each list of the index. Only similar QPs share a list. */
#define CANDIDATES 1024

/* Keys are reused. This many holders of a key are tried before a request, and as many after. */
#define NEAR_GRANTS 8

static struct indexes grants_near(const GPtrArray *grants, const struct event *post)
{
	return items_near(grants, grant_time, post ? post->time : 0, NEAR_GRANTS);
}

/* Whether the sender's first request names memory that the process registered. */
static bool uses_memory_of(const struct inquiry *q, const struct connection *sender,
			   const struct process *process)
{
	int64_t rkey = NUMBER(sender->first_send, rkey);
	const GPtrArray *grants = indexed(q, GRANTS_OF_PROCESS, rkey, process->index);
	struct indexes near = grants_near(grants, sender->first_send);

	for (guint i = near.begin; rkey > 0 && i < near.end; i++)
		if (grant_holds(grants->pdata[i], NUMBER(sender->first_send, remote_addr)))
			return true;
	return false;
}

/* Unsigned, because a damaged trace may hold any number. */
static uint64_t missed_by(const struct connection *from, const struct connection *to)
{
	return (uint64_t)attributes(from)->dest_qp_num - to->qp->number;
}

static bool seem_meant_for_each_other(const struct inquiry *q, const struct connection *sender,
				      const struct connection *other)
{
	const struct rdma_core_verbs_modify_qp *a = attributes(sender), *b = attributes(other);
	bool crossed = same_psn(a->sq_psn, b->rq_psn) && same_psn(a->rq_psn, b->sq_psn);
	bool spare = !other->ready && owner_of(other) == owner_of(sender);
	bool likely;

	if (other != sender &&
	    (other->peer || other->acknowledged || other->received ||
	     other->qp->type != sender->qp->type || !lives_overlap(q->model, sender, other)))
		return false;
	likely = spare || uses_memory_of(q, sender, owner_of(other));
	if (other == sender)
		return a->dest_qp_num == sender->qp->number && likely;
	if (a->dest_qp_num == other->qp->number && b->dest_qp_num == sender->qp->number)
		return true;
	if (!path_leads_to(q->model, sender->attributes, other))
		return a->dest_qp_num == other->qp->number && likely;
	if (likely)
		return true;
	return other->ready && crossed && path_leads_to(q->model, other->attributes, sender) &&
	       (owner_of(other) != owner_of(sender) || a->sq_psn != a->rq_psn ||
		missed_by(sender, other) == missed_by(other, sender));
}

static const struct connection *search(struct inquiry *q, const struct connection *sender,
				       enum index index, uint64_t a, uint64_t b)
{
	const GPtrArray *candidates = indexed(q, index, a, b);
	struct indexes near = { 0, candidates->len };

	if (candidates->len > CANDIDATES)
		near = items_near(candidates, connection_time, connection_time(sender),
				  CANDIDATES / 2);
	for (guint i = near.begin; i < near.end; i++)
		if (seem_meant_for_each_other(q, sender, candidates->pdata[i]))
			return candidates->pdata[i];
	q->search_cut |= candidates->len > CANDIDATES;
	return NULL;
}

/* By the memory that the sender names, by packet numbers, and among its process's spare QPs. */
static const struct connection *search_device(struct inquiry *q, const struct connection *sender,
					      uintptr_t device)
{
	const GPtrArray *grants =
		indexed(q, GRANTS_ON_DEVICE, NUMBER(sender->first_send, rkey), device);
	struct indexes near = grants_near(grants, sender->first_send);
	const struct rdma_core_verbs_modify_qp *a = attributes(sender);
	const struct connection *other = NULL;

	for (guint i = near.begin; !other && i < near.end; i++) {
		const struct grant *grant = grants->pdata[i];

		if (grant_holds(grant, NUMBER(sender->first_send, remote_addr)))
			other = search(q, sender, UNMATCHED_OF_PROCESS, device,
				       grant->owner->process->index);
	}
	if (!other)
		other = search(q, sender, UNMATCHED_WITH_PSNS, device,
			       psn_pair(a->rq_psn, a->sq_psn));
	return other ?: search(q, sender, UNREADY_OF_PROCESS, device, owner_of(sender)->index);
}

const struct connection *find_counterpart(struct inquiry *q, const struct connection *sender)
{
	const GPtrArray *devices = devices_at(q->model, path_destination(sender->attributes));
	const struct connection *other =
		search(q, sender, QPS_WITH_NUMBER, attributes(sender)->dest_qp_num, 0);

	for (guint i = 0; !other && devices && i < devices->len; i++)
		other = search_device(q, sender, (uintptr_t)devices->pdata[i]);
	return other;
}
