// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Soft-RoCE's queues are rings that the program shares with the kernel, whose ABI fixes them. In every
 * release an object points to its rings soon after its public part, and a QP to its receives' first.
 */
#include <sys/param.h>

#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>

#include "layouts.h"

#define MOST_SHIFT 20

/* struct rxe_queue_buf, which older kernels' headers lack. */
struct ring_head {
	uint32_t shift, mask, unused[30];
	uint32_t producer, unused_too[31];
	uint32_t consumer, unused_last[31];
};

struct ring {
	uintptr_t data;
	uint32_t first, mask, shift;
};

/* The address of the object's ring with this index, or 0. */
static uintptr_t find_ring(const struct target *target, const struct live_queue *queue,
			   unsigned int index)
{
	struct private_part copy, *part = &copy;

	private_part_read(target, queue, part);
	for (size_t at = 0; at < part->size; at += sizeof(uintptr_t))
		if (g_hash_table_contains(queue->device->rings, (void *)PART(uintptr_t, at)) &&
		    !index--)
			return PART(uintptr_t, at);
	return 0;
}

static bool read_ring(const struct target *target, const struct live_queue *queue,
		      unsigned int index, size_t entry_size, struct ring *ring,
		      struct queue_look *to)
{
	uintptr_t address = find_ring(target, queue, index);
	size_t size = GPOINTER_TO_SIZE(g_hash_table_lookup(queue->device->rings, (void *)address));
	struct ring_head head;

	if (!TARGET_GET(target, address, &head) || head.shift > MOST_SHIFT ||
	    head.mask > INT32_MAX || !powerof2(head.mask + 1) ||
	    (size_t)1 << head.shift < entry_size || ((uint64_t)head.mask + 1) << head.shift > size)
		return false;
	*ring = (struct ring){ address + sizeof(head), head.consumer & head.mask, head.mask,
			       head.shift };
	to->count = (int32_t)((head.producer - ring->first) & ring->mask);
	to->mark = ring->first;
	to->room = (int32_t)ring->mask;
	return true;
}

static uintptr_t entry_at(const struct ring *ring, uint32_t index)
{
	return ring->data + ((uintptr_t)((ring->first + index) & ring->mask) << ring->shift);
}

static bool sends(const struct target *target, const struct live_queue *queue, bool details,
		  struct queue_look *to)
{
	struct rxe_send_wqe first, last;
	struct ring ring;

	if (!read_ring(target, queue, !queue->srq, sizeof(first), &ring, to) ||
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

static bool receives(const struct target *target, const struct live_queue *queue, bool details,
		     struct queue_look *to)
{
	struct rxe_recv_wqe first;
	struct ring ring;

	if (!read_ring(target, queue, 0, sizeof(first), &ring, to))
		return false;
	if (details && to->count && TARGET_GET(target, entry_at(&ring, 0), &first))
		to->length = first.dma.length;
	return true;
}

static bool cq(const struct target *target, const struct live_queue *queue, bool details,
	       struct queue_look *to)
{
	struct ib_uverbs_wc entry;
	struct ring ring;

	if (!read_ring(target, queue, 0, sizeof(entry), &ring, to))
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

static bool unpolled_sends(const struct target *target, const struct live_queue *queue,
			   void (*see)(uint32_t qp_num, void *data), void *data)
{
	struct queue_look look;
	struct ib_uverbs_wc entry;
	struct ring ring;

	if (!read_ring(target, queue, 0, sizeof(entry), &ring, &look))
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

const struct queue_reader rxe_queues = { sends, cq, receives, receives, unpolled_sends };
