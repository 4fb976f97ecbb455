// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libmlx5 counts the requests that were posted and polled. The rings are as abi/direct.h has them. */
#include <endian.h>
#include <sys/param.h>

#include <infiniband/verbs.h>

#include "layouts.h"

#define INVALID_KEY 0x100
#define MOST_SHIFT 16
#define LONG_BITS (8 * sizeof(long))

struct scatter_entry {
	uint32_t length, key;
	uint64_t addr;
};

static bool counts_fit(const struct private_part *part, int size, int head, int tail)
{
	uint32_t entries = PART(uint32_t, size);

	return powerof2(entries) && entries <= MOST_ENTRIES &&
	       PART(uint32_t, head) - PART(uint32_t, tail) <= entries;
}

/* The record lags while requests are being posted, and leads if the program posts without verbs. */
static bool doorbell_follows(const struct target *target, uintptr_t doorbell, uint32_t count,
			     uint32_t most_behind, uint32_t mask)
{
	uint32_t rung;

	return TARGET_GET(target, doorbell, &rung) &&
	       ((count - be32toh(rung)) & mask) <= most_behind;
}

static bool qp_fits(const struct target *target, const struct live_queue *queue,
		    const struct private_part *part, const void *layout)
{
	const struct mlx5_layout *l = layout;
	uintptr_t start = PART(uintptr_t, l->sq_start);

	return start && PART(uintptr_t, l->qp_doorbells) &&
	       PART(uintptr_t, l->sq_end) - start ==
		       (uintptr_t)PART(uint32_t, l->sq_size) * DIRECT_BLOCK &&
	       counts_fit(part, l->sq_size, l->sq_head, l->sq_tail) &&
	       counts_fit(part, l->rq_size, l->rq_head, l->rq_tail);
}

static struct direct_ring send_ring(const struct live_queue *queue, const struct private_part *part,
				    const struct mlx5_layout *l)
{
	return (struct direct_ring){ PART(uintptr_t, l->sq_start),
				     PART(uintptr_t, l->qp_doorbells) + sizeof(uint32_t),
				     PART(uint32_t, l->sq_size),
				     DIRECT_BLOCK,
				     queue->qp_num,
				     queue->setup.type };
}

struct walk {
	struct queue_look *to;
	/* How many of the requests are still to be seen, and the first block of the oldest signalled. */
	int32_t left, signalled;
	uint16_t first;
};

static bool see_send(const struct direct_request *request, uint16_t index, void *data)
{
	struct walk *walk = data;

	if (walk->left == walk->to->count)
		walk->to->last_opcode = request->opcode;
	/* An unsignaled request may have finished unseen, so it is not counted. */
	if (walk->left && request->is_signalled) {
		walk->signalled++;
		walk->first = index;
		walk->to->opcode = request->opcode;
		walk->to->length = request->length;
	}
	walk->left -= walk->left > 0;
	return walk->left;
}

static bool sends(const struct target *target, const struct live_queue *queue, bool details,
		  struct queue_look *to)
{
	struct private_part copy, *part = &copy;
	const struct mlx5_layout *l = mlx5_layout_of(target, queue, part, qp_fits);
	struct direct_ring ring;
	struct walk walk;
	uint32_t next;

	if (!l)
		return false;
	ring = send_ring(queue, part, l);
	next = PART(uint32_t, l->sq_next_block);
	to->count = (int32_t)(PART(uint32_t, l->sq_head) - PART(uint32_t, l->sq_tail));
	to->mark = PART(uint32_t, l->sq_tail);
	if (!to->count)
		to->unfinished = 0;
	if (!details)
		return true;
	/* A program that has taken the ring over has rung for requests that verbs never saw. */
	if (!next && !doorbell_follows(target, ring.doorbell, 0, 0, UINT16_MAX))
		return false;
	walk = (struct walk){ to, to->count };
	direct_walk_back(target, &ring, next, MAX(to->count, 1) * DIRECT_MOST_BLOCKS, see_send,
			 &walk);
	if (walk.left)
		return true;
	to->unfinished = walk.signalled;
	if (walk.signalled)
		TARGET_GET(target,
			   PART(uintptr_t, l->sq_wr_ids) +
				   (walk.first & (ring.count - 1)) * sizeof(to->wr_id),
			   &to->wr_id);
	return true;
}

static bool receives(const struct target *target, const struct live_queue *queue, bool details,
		     struct queue_look *to)
{
	struct private_part copy, *part = &copy;
	const struct mlx5_layout *l = mlx5_layout_of(target, queue, part, qp_fits);
	struct scatter_entry entry;
	uint32_t shift, tail;
	uintptr_t first;

	if (!l)
		return false;
	shift = PART(uint32_t, l->rq_shift);
	to->room = PART(int32_t, l->rq_size);
	to->mark = tail = PART(uint32_t, l->rq_tail);
	to->count = (int32_t)(PART(uint32_t, l->rq_head) - tail);
	if (!details || !to->count || PART(uint32_t, l->qp_has_signatures) || shift > MOST_SHIFT)
		return true;
	first = PART(uintptr_t, l->qp_buffer) + PART(uint32_t, l->rq_offset) +
		((uintptr_t)(tail & (PART(uint32_t, l->rq_size) - 1)) << shift);
	/* An invalid key ends a short list of scatter entries. */
	to->length = 0;
	for (size_t at = 0; at < (size_t)1 << shift; at += sizeof(entry)) {
		if (!TARGET_GET(target, first + at, &entry))
			return false;
		if (be32toh(entry.key) == INVALID_KEY)
			break;
		to->length += be32toh(entry.length);
	}
	return true;
}

static bool srq_fits(const struct target *target, const struct live_queue *queue,
		     const struct private_part *part, const void *layout)
{
	const struct mlx5_layout *l = layout;
	uint32_t size = PART(uint32_t, l->srq_size);

	/* No invariant shows that a build lacks the marks. */
	return (l->srq_marks || is_of_release(&l->releases, queue)) && size && powerof2(size) &&
	       size <= MOST_ENTRIES && PART(uint32_t, l->srq_shift) <= MOST_SHIFT &&
	       PART(uint32_t, l->srq_head) < size && PART(uint32_t, l->srq_tail) < size &&
	       doorbell_follows(target, PART(uintptr_t, l->srq_doorbell),
				PART(uint16_t, l->srq_posted) + size, 2 * size, UINT16_MAX);
}

/* Entries that are ready to be posted are in a list. -1 if it does not end. */
static int list_length(const struct target *target, const struct private_part *part,
		       const struct mlx5_layout *l, int head, int tail)
{
	for (int length = 1; head >= 0 && length <= PART(int32_t, l->srq_size); length++) {
		/* The second is the next entry's index. */
		uint16_t link[2];

		if (head == tail)
			return length;
		if (!TARGET_GET(target,
				PART(uintptr_t, l->srq_buffer) +
					((uintptr_t)head << PART(uint32_t, l->srq_shift)),
				&link))
			break;
		head = be16toh(link[1]);
	}
	return -1;
}

/* A polled entry is only marked, until the list runs out. -1 if the marks cannot be read. */
static int count_marked(const struct target *target, const struct private_part *part,
			const struct mlx5_layout *l)
{
	static unsigned long words[MOST_ENTRIES / LONG_BITS];
	size_t used = l->srq_marks ? howmany(PART(uint32_t, l->srq_size), LONG_BITS) : 0;
	int count = 0;

	if (used &&
	    !target_read(target, PART(uintptr_t, l->srq_marks), words, used * sizeof(*words)))
		return -1;
	while (used--)
		count += __builtin_popcountl(words[used]);
	return count;
}

static bool srq(const struct target *target, const struct live_queue *queue, bool details,
		struct queue_look *to)
{
	struct private_part copy, *part = &copy;
	const struct mlx5_layout *l = mlx5_layout_of(target, queue, part, srq_fits);
	int unused, waiting, marked;

	if (!l)
		return false;
	unused = list_length(target, part, l, PART(int32_t, l->srq_head),
			     PART(int32_t, l->srq_tail));
	waiting = PART(int32_t, l->srq_waiting_head);
	waiting = waiting < 0 ?
			  0 :
			  list_length(target, part, l, waiting, PART(int32_t, l->srq_waiting_tail));
	marked = count_marked(target, part, l);
	to->count = PART(int32_t, l->srq_size) - unused - waiting - marked;
	to->mark = (uint16_t)(PART(uint16_t, l->srq_posted) - to->count);
	return unused >= 0 && waiting >= 0 && marked >= 0 && to->count >= 0;
}

/* It has two buffers, for resizing, and points to one of them. */
static bool cq_fits(const struct target *target, const struct live_queue *queue,
		    const struct private_part *part, const void *layout)
{
	const struct mlx5_layout *l = layout;
	uintptr_t active = PART(uintptr_t, l->cq_active) - part->address;
	uint32_t stride = PART(uint32_t, l->cq_stride);

	return (active == l->cq_buffer_a || active == l->cq_buffer_b) &&
	       (stride == 64 || stride == 128) && PART(uintptr_t, l->cq_doorbell);
}

static bool completion_ring(const struct target *target, const struct live_queue *queue,
			    const struct private_part *part, const struct mlx5_layout *l,
			    struct direct_ring *to)
{
	int cqe = 0;

	TARGET_GET(target, queue->address + offsetof(struct ibv_cq, cqe), &cqe);
	*to = (struct direct_ring){
		PART(uintptr_t, PART(uintptr_t, l->cq_active) - part->address + l->buffer_address),
		PART(uintptr_t, l->cq_doorbell), (uint32_t)cqe + 1, PART(uint32_t, l->cq_stride)
	};
	return cqe > 0;
}

static bool cq(const struct target *target, const struct live_queue *queue, bool details,
	       struct queue_look *to)
{
	struct private_part copy, *part = &copy;
	const struct mlx5_layout *l = mlx5_layout_of(target, queue, part, cq_fits);
	struct direct_ring ring;

	/* After mlx5dv_init_obj() the program keeps the indices itself, as UCX does. */
	if (!l || PART(uint32_t, l->cq_flags) & l->cq_is_exposed)
		return false;
	to->mark = PART(uint32_t, l->cq_polled);
	return !details || (completion_ring(target, queue, part, l, &ring) &&
			    count_unpolled_entries(target, &ring, to->mark, UINT32_MAX, to));
}

static bool ring(const struct target *target, const struct live_queue *queue, unsigned int index,
		 struct direct_ring *to)
{
	bool is_cq = queue->kind == LIVE_CQ;
	struct private_part part;
	const struct mlx5_layout *l =
		index ? NULL : mlx5_layout_of(target, queue, &part, is_cq ? cq_fits : qp_fits);

	if (!l || is_cq)
		return l && completion_ring(target, queue, &part, l, to);
	*to = send_ring(queue, &part, l);
	return true;
}

const struct queue_reader mlx5_queues = { sends, cq, receives, srq, .ring = ring };
