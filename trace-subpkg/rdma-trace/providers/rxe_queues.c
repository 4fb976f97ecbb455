// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Soft-RoCE's queues are rings that the program shares with the kernel. */
#include <pthread.h>
#include <stdatomic.h>

#include <providers/rxe/rxe.h>
#include <providers/rxe/rxe_queue.h>

#include "queue_reader.h"

struct ring {
	uintptr_t data;
	uint32_t first, mask, shift;
};

static bool read_ring(const struct target *target, const struct rxe_queue_buf *address,
		      struct ring *ring, struct queue_look *to)
{
	struct rxe_queue_buf head;

	if (!TARGET_GET(target, address, &head) || head.log2_elem_size > 20 ||
	    head.index_mask > INT32_MAX)
		return false;
	*ring = (struct ring){ (uintptr_t)address + offsetof(struct rxe_queue_buf, data),
			       head.consumer_index & head.index_mask, head.index_mask,
			       head.log2_elem_size };
	to->count = (int32_t)((head.producer_index - ring->first) & ring->mask);
	to->mark = ring->first;
	return true;
}

static uintptr_t entry_at(const struct ring *ring, uint32_t index)
{
	return ring->data + ((uintptr_t)((ring->first + index) & ring->mask) << ring->shift);
}

static bool sends(const struct target *target, uintptr_t address, bool details,
		  struct queue_look *to)
{
	struct rxe_send_wqe first, last;
	struct ring ring;
	struct rxe_wq sq;

	if (!TARGET_GET(target, address + offsetof(struct rxe_qp, sq), &sq) ||
	    !read_ring(target, sq.queue, &ring, to) ||
	    !TARGET_GET(target, entry_at(&ring, to->count ? 0 : -1), &first))
		return false;
	to->unfinished = to->count;
	if (to->count) {
		to->opcode = (int32_t)first.wr.opcode;
		to->wr_id = first.wr.wr_id;
		to->length = first.dma.length;
	}
	/* A ring that was never used holds zeroes, which would read as an empty write. */
	if (details && TARGET_GET(target, entry_at(&ring, to->count - 1), &last) &&
	    (last.wr.opcode || last.dma.length))
		to->last_opcode = (int32_t)last.wr.opcode;
	/* The index wraps with the ring. An empty ring still holds the request that left last. */
	to->mark ^= (first.wr.wr_id ^ (uint64_t)first.first_psn << 20) << 20;
	return true;
}

static bool read_receives(const struct target *target, uintptr_t address, bool details,
			  struct queue_look *to)
{
	struct rxe_recv_wqe first;
	struct ring ring;
	struct rxe_wq rq;

	if (!TARGET_GET(target, address, &rq) || !read_ring(target, rq.queue, &ring, to))
		return false;
	if (details && to->count && TARGET_GET(target, entry_at(&ring, 0), &first))
		to->length = first.dma.length;
	return true;
}

static bool receives(const struct target *target, uintptr_t address, bool details,
		     struct queue_look *to)
{
	return read_receives(target, address + offsetof(struct rxe_qp, rq), details, to);
}

static bool srq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	return read_receives(target, address + offsetof(struct rxe_srq, rq), details, to);
}

static bool cq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	struct ib_uverbs_wc entry;
	struct rxe_cq copy;
	struct ring ring;

	if (!TARGET_GET(target, address, &copy) || !read_ring(target, copy.queue, &ring, to))
		return false;
	for (int32_t i = 0; details && i < to->count && i < MOST_ENTRIES; i++) {
		if (!TARGET_GET(target, entry_at(&ring, i), &entry))
			return false;
		if (!i)
			to->failed = (int16_t)(entry.status != IBV_WC_SUCCESS);
		to->received += entry.status == IBV_WC_SUCCESS && entry.opcode & IBV_WC_RECV;
	}
	return true;
}

static bool unpolled_sends(const struct target *target, uintptr_t address,
			   void (*see)(uint32_t qp_num, void *data), void *data)
{
	struct queue_look look;
	struct ib_uverbs_wc entry;
	struct rxe_cq copy;
	struct ring ring;

	if (!TARGET_GET(target, address, &copy) || !read_ring(target, copy.queue, &ring, &look))
		return false;
	for (int32_t i = 0; i < look.count && i < MOST_ENTRIES; i++) {
		if (!TARGET_GET(target, entry_at(&ring, i), &entry))
			return false;
		/* A failed one does not say which queue it is for. */
		if (entry.status == IBV_WC_SUCCESS && !(entry.opcode & IBV_WC_RECV))
			see(entry.qp_num, data);
	}
	return true;
}

const struct queue_reader rxe_queues = { sends, receives, cq, srq, unpolled_sends };
