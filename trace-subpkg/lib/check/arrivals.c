// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each is compared with the one before it on its CQ, and with the last that began at its address. */
#include "arrivals.h"
#include "pages.h"

#define SLOT_BITS 9
/* Programs read a word into a spare place only to flush a path. */
#define FLUSH_READ_SIZE 8
/* And they give all datagrams one place for the header that they do not want. */
#define GRH_SIZE 40

struct arrival {
	struct piece filled;
	/* check_state's count, which this one raised. */
	uint64_t number;
	uint64_t sum, source, wr_id;
	int64_t qp, message;
	uint32_t qp_num, site;
	int16_t opcode;
	bool signalled;
};

struct arrivals {
	uint32_t latest;
	struct arrival slots[1 << SLOT_BITS];
};

static __attribute__((noinline)) void report(const struct arrival *first,
					     const struct pending *second,
					     const struct piece *filled, uint64_t sum)
{
	struct range range = first->filled.range, shared = overlap(range, filled->range);
	struct sum again = {};

	if ((first->opcode == IBV_WR_RDMA_READ || second->opcode == IBV_WR_RDMA_READ) &&
	    (shared.end - shared.start <= FLUSH_READ_SIZE || first->source == second->source))
		return;
	if (first->opcode == RDMA_ABSENT && first->message < 0 &&
	    shared.end - shared.start <= GRH_SIZE)
		return;
	if (range.start != filled->range.start || range.end != filled->range.end) {
		if (!sum_piece(&again, &first->filled))
			return;
		sum = sum_end(&again);
	}
	FIRE(buffer_shared, first->qp, first->qp_num, first->wr_id, first->opcode, range.start,
	     range.end - range.start, first->site, first->message, first->signalled,
	     sum == first->sum, second->wr_id, second->site);
}

static inline bool collides(const struct arrival *first, const struct pending *second,
			    const struct piece *filled)
{
	return first->number > second->arrivals &&
	       !is_empty(overlap(first->filled.range, filled->range));
}

void note_arrival(struct checked_cq *cq, const struct checked_qp *qp, const struct pending *request,
		  const struct piece *filled, uint64_t sum, uint64_t number)
{
	uint32_t index = filled->range.start * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
	struct arrivals *arrivals;

	spin_lock(&cq->arrivals_lock);
	if (unlikely(!cq->arrivals))
		cq->arrivals = map_private(sizeof(*cq->arrivals));
	arrivals = cq->arrivals;
	if (arrivals) {
		struct arrival *slot = &arrivals->slots[index];

		if (collides(slot, request, filled))
			report(slot, request, filled, sum);
		else if (collides(&arrivals->slots[arrivals->latest], request, filled))
			report(&arrivals->slots[arrivals->latest], request, filled, sum);
		*slot = (struct arrival){ *filled,
					  number,
					  sum,
					  request->source,
					  request->wr_id,
					  qp->id,
					  request->message,
					  qp->number,
					  request->site,
					  request->opcode,
					  request->signalled };
		arrivals->latest = index;
	}
	spin_unlock(&cq->arrivals_lock);
}
