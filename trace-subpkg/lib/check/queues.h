/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The work queues, and the requests that are pending in them. */
#ifndef RDMA_TRACE_CHECK_QUEUES_H
#define RDMA_TRACE_CHECK_QUEUES_H

#include "reading.h"

struct pending {
	uint64_t wr_id;
	/* Of its source, when it was posted. */
	uint64_t sum;
	/* check_state's count, when it was posted. */
	uint64_t arrivals;
	/* The same for reads that put the same remote bytes at the same addresses. */
	uint64_t source;
	int64_t message;
	/* When a change was first seen, or 0; and for how long it was then unfinished, or 0. */
	int64_t changed, unfinished;
	uint32_t site;
	/* Absent for a receive. */
	int16_t opcode;
	/* 0 if its memory is not checked. */
	uint8_t piece_count;
	bool signalled : 1, has_sum : 1, was_swept : 1, was_answered : 1, is_done : 1;
	struct piece pieces[];
};

struct work_queue {
	bool lock;
	/* Its requests and completions do not pair up, or its QP has failed. */
	bool is_blind;
	/* Threads have taken turns, so the requests may be in another order than in the device. */
	bool in_doubt;
	/* An SRQ, or a QP of a driver's own kind. */
	bool is_unordered;
	uint8_t max_pieces;
	/* A completion that another thread polled before the post's event. */
	bool has_early;
	uint64_t early_wr_id;
	/* The threads that did so last. */
	const void *poster, *poller;
	/* The pending requests are those from first to last, modulo size. */
	char *ring;
	uint32_t size, stride, first, last;
	uint64_t device;
};

/* A QP, or an SRQ with only the one queue. */
struct checked_qp {
	/* In its send CQ's list. */
	struct checked_qp *next;
	int64_t id;
	uint32_t number;
	bool is_rc, signals_all;
	struct checked_cq *send_cq, *recv_cq;
	struct checked_qp *srq;
	/* The messages so far, each guarded by its queue's lock. Absent once the count is lost. */
	int64_t sent, received;
	struct work_queue send, recv;
};

struct checked_cq {
	void *unused;
	int64_t id;
	/* Guards the list, and is taken before a queue's lock. */
	bool lock;
	struct checked_qp *senders;
	/* It gives completions without a QP's number. */
	bool is_blind;
	int64_t next_sweep;
	/* check_state's count, before it was last found empty. */
	uint32_t losses_when_empty;
	/* See arrivals.c. The lock is taken after a queue's. */
	bool arrivals_lock;
	struct arrivals *arrivals;
};

RDMA_TRACE_HIDDEN extern struct map checked_qps, checked_cqs, qps_by_number;

static inline struct checked_qp *checked_qp(int64_t id)
{
	return id > 0 ? (void *)map_get(&checked_qps, id) : NULL;
}

static inline struct checked_cq *checked_cq(int64_t id)
{
	return id > 0 ? (void *)map_get(&checked_cqs, id) : NULL;
}

static inline struct checked_qp *qp_of_completion(int64_t cq, uint32_t number)
{
	struct checked_qp *qp = (void *)map_get(&qps_by_number, key_of(cq, number));

	return qp && qp->number == number ? qp : NULL;
}

static inline struct pending *pending_at(const struct work_queue *queue, uint32_t index)
{
	return (void *)(queue->ring + (size_t)(index & (queue->size - 1)) * queue->stride);
}

/* With its lock. Returns false if there is no memory. */
bool queue_map(struct work_queue *queue);

void cq_created(const struct rdma_core_verbs_create_cq *e);
void cq_destroyed(const struct rdma_core_verbs_destroy_cq *e);
void srq_created(const struct rdma_core_verbs_create_srq *e);
void srq_destroyed(const struct rdma_core_verbs_destroy_srq *e);
void qp_created(const struct rdma_core_verbs_create_qp *e);
void qp_changed(const struct rdma_core_verbs_modify_qp *e);
void qp_destroyed(const struct rdma_core_verbs_destroy_qp *e);
/* Drops its requests. It is checked again only after a reset. */
void qp_restart(struct checked_qp *qp, bool is_reset);
void queues_forget(void);

#endif
