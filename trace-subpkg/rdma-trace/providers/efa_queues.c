// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* EFA counts the requests that were posted and polled. A CQ is made of several rings. */
#include <util/util.h>

#include <providers/efa/efa.h>

#include "queue_reader.h"

#define MOST_RINGS 16

static bool read_counts(const struct target *target, uintptr_t address, struct queue_look *to)
{
	struct efa_wq wq;

	if (!TARGET_GET(target, address, &wq) || wq.wqe_posted - wq.wqe_completed > MOST_ENTRIES)
		return false;
	to->count = (int32_t)(wq.wqe_posted - wq.wqe_completed);
	to->mark = wq.wqe_completed;
	return true;
}

/* Every send is signaled. The requests themselves are in the device's memory. */
static bool sends(const struct target *target, uintptr_t address, bool details,
		  struct queue_look *to)
{
	if (!read_counts(target, address + offsetof(struct efa_qp, sq.wq), to))
		return false;
	to->unfinished = to->count;
	return true;
}

static bool receives(const struct target *target, uintptr_t address, bool details,
		     struct queue_look *to)
{
	return read_counts(target, address + offsetof(struct efa_qp, rq.wq), to);
}

static bool count_ring(const struct target *target, const struct efa_sub_cq *ring, int32_t most,
		       struct queue_look *to)
{
	uint32_t mask = ring->qmask, phase = ring->phase & 1;

	for (uint32_t i = 0, at = ring->consumed_cnt & mask; i <= mask && to->count < most; i++) {
		struct efa_io_cdesc_common entry;

		if (!TARGET_GET(target, (uintptr_t)ring->buf + (uintptr_t)at * ring->cqe_size,
				&entry))
			return false;
		/* In any phase, as a program that polls without verbs may be laps ahead. */
		to->is_untouched |= !ring->consumed_cnt && entry.flags;
		if ((entry.flags & EFA_IO_CDESC_COMMON_PHASE_MASK) != phase)
			break;
		if (!to->count++)
			to->failed = (int16_t)(entry.status != EFA_IO_COMP_STATUS_OK);
		to->received += FIELD_GET(EFA_IO_CDESC_COMMON_Q_TYPE_MASK, entry.flags) ==
					EFA_IO_RECV_QUEUE &&
				entry.status == EFA_IO_COMP_STATUS_OK;
		at = (at + 1) & mask;
		phase ^= !at;
	}
	return true;
}

static bool cq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	struct efa_sub_cq ring;
	struct efa_cq copy;

	if (!TARGET_GET(target, address, &copy) || copy.num_sub_cqs > MOST_RINGS)
		return false;
	for (size_t i = 0; i < copy.num_sub_cqs; i++) {
		if (!TARGET_GET(target,
				address + offsetof(struct efa_cq, sub_cq_arr) + i * sizeof(ring),
				&ring) ||
		    !count_ring(target, &ring, details ? MOST_ENTRIES : 1, to))
			return false;
		to->mark += ring.consumed_cnt;
	}
	return true;
}

const struct queue_reader efa_queues = { sends, receives, cq };
