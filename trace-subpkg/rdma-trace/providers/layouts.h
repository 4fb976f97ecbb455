/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Where the providers keep their queues' indices, in each release. No ABI fixes that, and a vendor's
 * build may differ from the release whose number it has. So a reader believes a row only where the
 * queue's own invariants hold. tools/queue-layouts makes the rows from the comments below.
 */
#ifndef RDMA_TRACE_PROVIDERS_LAYOUTS_H
#define RDMA_TRACE_PROVIDERS_LAYOUTS_H

#include "direct.h"

struct releases {
	int first, last;
};

/* clang-format off */
struct mlx5_layout {
	struct releases releases;
	int qp_buffer; /* MLX5_QP(buf.ADDRESS) */
	int qp_doorbells; /* MLX5_QP(db) */
	int qp_has_signatures; /* MLX5_QP(wq_sig) */
	int sq_start; /* MLX5_QP(sq_start) */
	int sq_end; /* MLX5_QP(sq.qend) */
	int sq_wr_ids; /* MLX5_QP(sq.wrid) */
	int sq_size; /* MLX5_QP(sq.wqe_cnt) */
	int sq_head; /* MLX5_QP(sq.head) */
	int sq_tail; /* MLX5_QP(sq.tail) */
	int sq_next_block; /* MLX5_QP(sq.cur_post) */
	int rq_size; /* MLX5_QP(rq.wqe_cnt) */
	int rq_head; /* MLX5_QP(rq.head) */
	int rq_tail; /* MLX5_QP(rq.tail) */
	int rq_shift; /* MLX5_QP(rq.wqe_shift) */
	int rq_offset; /* MLX5_QP(rq.offset) */
	int cq_active; /* MLX5_CQ(active_buf) */
	int cq_buffer_a; /* MLX5_CQ(buf_a) */
	int cq_buffer_b; /* MLX5_CQ(buf_b) */
	int buffer_address; /* offsetof(struct mlx5_buf, ADDRESS) */
	int cq_doorbell; /* MLX5_CQ(dbrec) */
	int cq_polled; /* MLX5_CQ(cons_index) */
	int cq_stride; /* MLX5_CQ(cqe_sz) */
	int cq_flags; /* MLX5_CQ(flags) */
	int cq_is_exposed; /* MLX5_CQ_FLAGS_DV_OWNED */
	int srq_buffer; /* MLX5_SRQ(buf.ADDRESS) */
	int srq_doorbell; /* MLX5_SRQ(db) */
	int srq_size; /* MLX5_SRQ(max) */
	int srq_shift; /* MLX5_SRQ(wqe_shift) */
	int srq_head; /* MLX5_SRQ(head) */
	int srq_tail; /* MLX5_SRQ(tail) */
	int srq_waiting_head; /* MLX5_SRQ(waitq_head) */
	int srq_waiting_tail; /* MLX5_SRQ(waitq_tail) */
	int srq_posted; /* MLX5_SRQ(counter) */
	int srq_marks; /* MLX5_SRQ(free_wqe_bitmap) */
};

struct efa_layout {
	struct releases releases;
	int sq_size; /* EFA_QP(sq.wq.wqe_cnt) */
	int sq_mask; /* EFA_QP(sq.wq.desc_mask) */
	int sq_posted; /* EFA_QP(sq.wq.wqe_posted) */
	int sq_polled; /* EFA_QP(sq.wq.wqe_completed) */
	int rq_size; /* EFA_QP(rq.wq.wqe_cnt) */
	int rq_mask; /* EFA_QP(rq.wq.desc_mask) */
	int rq_posted; /* EFA_QP(rq.wq.wqe_posted) */
	int rq_polled; /* EFA_QP(rq.wq.wqe_completed) */
	int cq_buffer; /* EFA_CQ(buf) */
	int cq_ring_count; /* EFA_CQ(num_sub_cqs) */
	int cq_rings; /* EFA_CQ(sub_cq_arr) */
	int ring_size; /* sizeof(struct efa_sub_cq) */
	int ring_buffer; /* EFA_RING(buf) */
	int ring_mask; /* EFA_RING(qmask) */
	int ring_stride; /* EFA_RING(cqe_size) */
	int ring_polled; /* EFA_RING(consumed_cnt) */
};
/* clang-format on */

/* What follows a public structure in the process. */
struct private_part {
	uintptr_t address;
	size_t size;
	char bytes[1024];
};

typedef bool layout_fits(const struct target *target, const struct live_queue *queue,
			 const struct private_part *part, const void *layout);

/* Reads the part, and returns the first row that fits, or NULL. Those of its release come first. */
const struct mlx5_layout *mlx5_layout_of(const struct target *target,
					 const struct live_queue *queue, struct private_part *part,
					 layout_fits *fits);
const struct efa_layout *efa_layout_of(const struct target *target, const struct live_queue *queue,
				       struct private_part *part, layout_fits *fits);
bool private_part_read(const struct target *target, const struct live_queue *queue,
		       struct private_part *part);

/* 0 beyond what could be read. */
uint64_t part_number(const struct private_part *part, size_t offset, size_t size);
#define PART(type, offset) ((type)part_number(part, offset, sizeof(type)))

static inline bool is_of_release(const struct releases *releases, const struct live_queue *queue)
{
	return releases->first <= queue->device->release &&
	       queue->device->release <= releases->last;
}

/* Counts the entries of a hardware CQ from polled on, which wraps at the mask. */
bool count_unpolled_entries(const struct target *target, const struct direct_ring *cq,
			    uint32_t polled, uint32_t mask, struct queue_look *to);

#endif
