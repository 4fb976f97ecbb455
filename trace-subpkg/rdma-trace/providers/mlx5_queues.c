// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx5 counts the requests that were posted and polled. A CQ entry says who owns it. */
#include <providers/mlx5/mlx5.h>

#include "queue_reader.h"

#define QP_AT(address) ((address)-offsetof(struct mlx5_qp, verbs_qp))
/* Of one request. */
#define MOST_BLOCKS 16

static bool read_counts(const struct mlx5_wq *wq, struct queue_look *to)
{
	to->count = (int32_t)(wq->head - wq->tail);
	to->mark = wq->tail;
	return wq->wqe_cnt <= MOST_ENTRIES && wq->head - wq->tail <= wq->wqe_cnt;
}

static int32_t verbs_opcode(uint8_t opcode)
{
	switch (opcode) {
	case MLX5_OPCODE_SEND:
		return IBV_WR_SEND;
	case MLX5_OPCODE_SEND_IMM:
		return IBV_WR_SEND_WITH_IMM;
	case MLX5_OPCODE_SEND_INVAL:
		return IBV_WR_SEND_WITH_INV;
	case MLX5_OPCODE_RDMA_WRITE:
		return IBV_WR_RDMA_WRITE;
	case MLX5_OPCODE_RDMA_WRITE_IMM:
		return IBV_WR_RDMA_WRITE_WITH_IMM;
	case MLX5_OPCODE_RDMA_READ:
		return IBV_WR_RDMA_READ;
	case MLX5_OPCODE_ATOMIC_CS:
		return IBV_WR_ATOMIC_CMP_AND_SWP;
	case MLX5_OPCODE_ATOMIC_FA:
		return IBV_WR_ATOMIC_FETCH_AND_ADD;
	default:
		return -1;
	}
}

static bool read_control(const struct target *target, const struct mlx5_qp *qp, uint32_t block,
			 struct mlx5_wqe_ctrl_seg *control)
{
	return TARGET_GET(target, (uintptr_t)qp->sq_start + (uintptr_t)block * MLX5_SEND_WQE_BB,
			  control);
}

/* Its size is in units of 16 bytes, and a block has four. */
static uint32_t blocks_of(const struct mlx5_wqe_ctrl_seg *control)
{
	return ((be32toh(control->qpn_ds) & 0x3f) + 3) / 4;
}

/*
 * Assumes that the oldest request starts in this block. True if the requests from there end at
 * the next free block. An unsignaled request may have finished unseen, so it is not counted.
 */
static bool walk_sends(const struct target *target, const struct mlx5_qp *qp, uint32_t block,
		       struct queue_look *to)
{
	uint32_t mask = qp->sq.wqe_cnt - 1;
	struct queue_look found = *to;

	found.unfinished = 0;
	for (int32_t i = 0; i < found.count; i++) {
		struct mlx5_wqe_ctrl_seg control;

		if (!read_control(target, qp, block, &control) ||
		    (be32toh(control.opmod_idx_opcode) >> 8 & mask & 0xffff) != block)
			return false;
		if (control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE && !found.unfinished++) {
			found.opcode = verbs_opcode(be32toh(control.opmod_idx_opcode));
			TARGET_GET(target, (uintptr_t)qp->sq.wrid + block * sizeof(uint64_t),
				   &found.wr_id);
		}
		block = (block + blocks_of(&control)) & mask;
	}
	if (block != (qp->sq.cur_post & mask))
		return false;
	*to = found;
	return true;
}

/* A request names its own first block, and the last one ends at the next free block. */
static int32_t last_opcode(const struct target *target, const struct mlx5_qp *qp)
{
	for (uint32_t blocks = 1; blocks <= MOST_BLOCKS && blocks <= qp->sq.cur_post; blocks++) {
		uint32_t block = qp->sq.cur_post - blocks;
		struct mlx5_wqe_ctrl_seg control;

		if (read_control(target, qp, block & (qp->sq.wqe_cnt - 1), &control) &&
		    (uint16_t)(be32toh(control.opmod_idx_opcode) >> 8) == (uint16_t)block &&
		    be32toh(control.qpn_ds) >> 8 == qp->verbs_qp.qp.qp_num &&
		    blocks_of(&control) == blocks)
			return verbs_opcode(be32toh(control.opmod_idx_opcode));
	}
	return -1;
}

static bool sends(const struct target *target, uintptr_t address, bool details,
		  struct queue_look *to)
{
	static unsigned int numbers[MOST_ENTRIES];
	struct mlx5_qp qp;
	int tries = 4;

	if (!TARGET_GET(target, QP_AT(address), &qp) || !read_counts(&qp.sq, to))
		return false;
	if (!to->count)
		to->unfinished = 0;
	if (details)
		to->last_opcode = last_opcode(target, &qp);
	if (!to->count || !details ||
	    !target_read(target, (uintptr_t)qp.sq.wqe_head, numbers,
			 qp.sq.wqe_cnt * sizeof(*numbers)))
		return true;
	/* Only a request's first block has its number. The others hold what was there before. */
	for (uint32_t i = 0; i < qp.sq.wqe_cnt && tries; i++)
		if (numbers[i] == qp.sq.tail)
			tries = walk_sends(target, &qp, i, to) ? 0 : tries - 1;
	return true;
}

static bool receives(const struct target *target, uintptr_t address, bool details,
		     struct queue_look *to)
{
	struct mlx5_wqe_data_seg entry;
	struct mlx5_qp qp;
	uintptr_t first;

	if (!TARGET_GET(target, QP_AT(address), &qp) || !read_counts(&qp.rq, to))
		return false;
	if (!details || !to->count || qp.wq_sig || qp.rq.wqe_shift < 0 || qp.rq.wqe_shift > 16)
		return true;
	first = (uintptr_t)qp.buf.MLX5_BUF_ADDRESS + qp.rq.offset +
		((uintptr_t)(qp.rq.tail & (qp.rq.wqe_cnt - 1)) << qp.rq.wqe_shift);
	/* An invalid key ends a short list of scatter entries. */
	to->length = 0;
	for (size_t at = 0; at < (size_t)1 << qp.rq.wqe_shift; at += sizeof(entry)) {
		if (!TARGET_GET(target, first + at, &entry))
			return false;
		if (be32toh(entry.lkey) == MLX5_INVALID_LKEY)
			break;
		to->length += be32toh(entry.byte_count);
	}
	return true;
}

/* Entries that are ready to be posted are in a list. -1 if it does not end. */
static int list_length(const struct target *target, const struct mlx5_srq *srq, int head, int tail)
{
	for (int length = 1; head >= 0 && length <= srq->max; length++) {
		struct mlx5_wqe_srq_next_seg entry;

		if (head == tail)
			return length;
		if (!TARGET_GET(target,
				(uintptr_t)srq->buf.MLX5_BUF_ADDRESS +
					((uintptr_t)head << srq->wqe_shift),
				&entry))
			break;
		head = be16toh(entry.next_wqe_index);
	}
	return -1;
}

/* A polled entry is only marked, until the list runs out. -1 if the marks cannot be read. */
static int count_marked(const struct target *target, const struct mlx5_srq *srq)
{
	int count = 0;

#ifdef MLX5_SRQ_HAS_BITMAP
	static unsigned long words[BITS_TO_LONGS(MOST_ENTRIES)];
	size_t used = BITS_TO_LONGS(srq->max);

	if (!target_read(target, (uintptr_t)srq->free_wqe_bitmap, words, used * sizeof(*words)))
		return -1;
	while (used--)
		count += __builtin_popcountl(words[used]);
#endif
	return count;
}

static bool srq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	struct mlx5_srq copy;
	int unused, waiting, marked;

	if (!TARGET_GET(target, address - offsetof(struct mlx5_srq, vsrq), &copy) ||
	    copy.max <= 0 || copy.max > MOST_ENTRIES || copy.wqe_shift < 0 || copy.wqe_shift > 16)
		return false;
	unused = list_length(target, &copy, copy.head, copy.tail);
	waiting = copy.waitq_head < 0 ?
			  0 :
			  list_length(target, &copy, copy.waitq_head, copy.waitq_tail);
	marked = count_marked(target, &copy);
	if (unused < 0 || waiting < 0 || marked < 0 || unused + waiting + marked > copy.max)
		return false;
	to->count = copy.max - unused - waiting - marked;
	to->mark = (uint16_t)(copy.counter - to->count);
	return true;
}

static bool cq(const struct target *target, uintptr_t address, bool details, struct queue_look *to)
{
	struct mlx5_buf buffer;
	struct mlx5_cq copy;
	uint32_t mask;

	/* After mlx5dv_init_obj() the program keeps the indices itself, as UCX does. */
	if (!TARGET_GET(target, address, &copy) || copy.flags & MLX5_CQ_FLAGS_DV_OWNED ||
	    !TARGET_GET(target, copy.active_buf, &buffer))
		return false;
	mask = copy.verbs_cq.cq.cqe;
	to->mark = copy.cons_index;
	for (uint32_t at = copy.cons_index; to->count < (details ? MOST_ENTRIES : 1); at++) {
		uint8_t last, opcode;

		if (!TARGET_GET(target,
				(uintptr_t)buffer.MLX5_BUF_ADDRESS +
					((uintptr_t)(at & mask) + 1) * copy.cqe_sz - 1,
				&last))
			return false;
		opcode = last >> 4;
		if (opcode == MLX5_CQE_INVALID ||
		    (last & MLX5_CQE_OWNER_MASK) != !!(at & (mask + 1)))
			break;
		to->received += opcode >= MLX5_CQE_RESP_WR_IMM && opcode <= MLX5_CQE_RESP_SEND_INV;
		if (!to->count++)
			to->failed = (int16_t)(opcode == MLX5_CQE_REQ_ERR ||
					       opcode == MLX5_CQE_RESP_ERR);
	}
	return true;
}

const struct queue_reader mlx5_queues = { sends, receives, cq, srq };
