// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Soft-RoCE's queues are rings that the program shares with the kernel. */
#include <pthread.h>
#include <stdatomic.h>

#include <providers/rxe/rxe.h>
#include <providers/rxe/rxe_queue.h>

#include "decoder.h"

/* The indices wrap with the ring, so the caller mixes the first entry into the mark. */
static bool read_ring(const struct target *target, const struct rxe_queue_buf *address,
		      struct queue_look *to, void *first, size_t size)
{
	struct rxe_queue_buf ring;
	uint32_t consumer;

	if (!DECODER_GET(target, address, &ring) || ring.log2_elem_size > 20 ||
	    ring.index_mask > INT32_MAX)
		return false;
	consumer = ring.consumer_index & ring.index_mask;
	to->count = (int32_t)((ring.producer_index - consumer) & ring.index_mask);
	to->mark = consumer;
	return !to->count || !first ||
	       target_read(target,
			   (uintptr_t)address + offsetof(struct rxe_queue_buf, data) +
				   ((uintptr_t)consumer << ring.log2_elem_size),
			   first, size);
}

static bool sends(const struct target *target, uintptr_t address, bool details,
		  struct queue_look *to)
{
	struct rxe_send_wqe first;
	struct rxe_wq sq;

	if (!DECODER_GET(target, address + offsetof(struct rxe_qp, sq), &sq) ||
	    !read_ring(target, sq.queue, to, &first, sizeof(first)))
		return false;
	to->unfinished = to->count;
	if (to->count) {
		to->opcode = (int32_t)first.wr.opcode;
		to->wr_id = first.wr.wr_id;
		to->length = first.dma.length;
		to->mark ^= (first.wr.wr_id ^ (uint64_t)first.first_psn << 20) << 20;
	}
	return true;
}

static bool read_receives(const struct target *target, uintptr_t address, struct queue_look *to)
{
	struct rxe_wq rq;

	return DECODER_GET(target, address, &rq) && read_ring(target, rq.queue, to, NULL, 0);
}

static bool receives(const struct target *target, uintptr_t address, bool details,
		     struct queue_look *to)
{
	return read_receives(target, address + offsetof(struct rxe_qp, rq), to);
}

static bool srq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	return read_receives(target, address + offsetof(struct rxe_srq, rq), to);
}

static bool cq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	struct rxe_queue_buf *ring[1];
	struct ib_uverbs_wc first;

	if (!DECODER_GET(target, address + offsetof(struct rxe_cq, queue), &ring) ||
	    !read_ring(target, ring[0], to, &first, sizeof(first)))
		return false;
	if (to->count)
		to->failed = (int8_t)(first.status != IBV_WC_SUCCESS);
	return true;
}

const struct decoder rxe_decoder = { "rxe", false, sends, receives, cq, srq };
