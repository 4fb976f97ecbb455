// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* EFA counts the requests that were posted and polled. A CQ is made of several rings. */
#include <sys/param.h>

#include "layouts.h"

#define MOST_RINGS 16

static bool counts_fit(const struct private_part *part, int size, int mask, int posted, int polled)
{
	uint32_t entries = PART(uint32_t, size), descriptors = PART(uint16_t, mask) + 1;

	/* A receive has room for a descriptor for each of its scatter entries. */
	return (!entries || (powerof2(descriptors) && entries <= descriptors &&
			     descriptors / (descriptors / entries) == entries)) &&
	       PART(uint32_t, posted) - PART(uint32_t, polled) <= entries;
}

static bool qp_fits(const struct target *target, const struct live_queue *queue,
		    const struct private_part *part, const void *layout)
{
	const struct efa_layout *l = layout;

	/* A queue of no entries proves nothing. */
	return (is_of_release(&l->releases, queue) ?
			PART(uint32_t, l->sq_size) || PART(uint32_t, l->rq_size) :
			PART(uint32_t, l->sq_size) && PART(uint32_t, l->rq_size)) &&
	       counts_fit(part, l->sq_size, l->sq_mask, l->sq_posted, l->sq_polled) &&
	       counts_fit(part, l->rq_size, l->rq_mask, l->rq_posted, l->rq_polled);
}

static bool read_counts(const struct private_part *part, int posted, int polled,
			struct queue_look *to)
{
	to->count = (int32_t)(PART(uint32_t, posted) - PART(uint32_t, polled));
	to->mark = PART(uint32_t, polled);
	return true;
}

/* Every send is signaled. The requests themselves are in the device's memory. */
static bool sends(const struct target *target, const struct live_queue *queue, bool details,
		  struct queue_look *to)
{
	struct private_part part;
	const struct efa_layout *l = efa_layout_of(target, queue, &part, qp_fits);

	if (!l || !read_counts(&part, l->sq_posted, l->sq_polled, to))
		return false;
	to->unfinished = to->count;
	return true;
}

static bool receives(const struct target *target, const struct live_queue *queue, bool details,
		     struct queue_look *to)
{
	struct private_part part;
	const struct efa_layout *l = efa_layout_of(target, queue, &part, qp_fits);

	return l && read_counts(&part, l->rq_posted, l->rq_polled, to);
}

static size_t ring_at(const struct efa_layout *l, unsigned int index)
{
	return l->cq_rings + (size_t)index * l->ring_size;
}

static struct direct_ring ring_of(const struct private_part *part, const struct efa_layout *l,
				  unsigned int index)
{
	size_t at = ring_at(l, index);

	return (struct direct_ring){ .entries = PART(uintptr_t, at + l->ring_buffer),
				     .count = PART(uint32_t, at + l->ring_mask) + 1,
				     .stride = PART(uint32_t, at + l->ring_stride),
				     .layout = DIRECT_EFA };
}

/* The rings lie one after another in the CQ's buffer. */
static bool cq_fits(const struct target *target, const struct live_queue *queue,
		    const struct private_part *part, const void *layout)
{
	const struct efa_layout *l = layout;
	uint64_t next = PART(uintptr_t, l->cq_buffer);
	uint16_t count = PART(uint16_t, l->cq_ring_count);

	for (unsigned int i = 0; i < count && i < MOST_RINGS; i++) {
		struct direct_ring ring = ring_of(part, l, i);

		if (!next || ring.entries != next || !powerof2(ring.count) || !ring.stride)
			return false;
		next += (uint64_t)ring.count * ring.stride;
	}
	return count && count <= MOST_RINGS;
}

static bool cq(const struct target *target, const struct live_queue *queue, bool details,
	       struct queue_look *to)
{
	struct private_part copy, *part = &copy;
	const struct efa_layout *l = efa_layout_of(target, queue, part, cq_fits);

	for (unsigned int i = 0; l && i < PART(uint16_t, l->cq_ring_count); i++) {
		uint16_t polled = PART(uint16_t, ring_at(l, i) + l->ring_polled);
		struct direct_ring ring = ring_of(part, l, i);

		if (details && !count_unpolled_entries(target, &ring, polled, UINT16_MAX, to))
			return false;
		to->mark += polled;
	}
	return l;
}

static bool ring(const struct target *target, const struct live_queue *queue, unsigned int index,
		 struct direct_ring *to)
{
	struct private_part copy, *part = &copy;
	const struct efa_layout *l =
		queue->kind == LIVE_CQ ? efa_layout_of(target, queue, part, cq_fits) : NULL;

	if (!l || index >= PART(uint16_t, l->cq_ring_count))
		return false;
	*to = ring_of(part, l, index);
	return true;
}

const struct queue_reader efa_queues = { sends, cq, receives, .ring = ring };
