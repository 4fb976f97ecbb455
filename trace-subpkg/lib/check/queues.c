// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "pages.h"
#include "queues.h"

#define MOST_PIECES 32
#define MOST_PENDING (1 << 20)

struct map checked_qps, checked_cqs, qps_by_number;
static struct pool qp_pool = { .size = sizeof(struct checked_qp) },
		   cq_pool = { .size = sizeof(struct checked_cq) };

bool queue_map(struct work_queue *queue)
{
	queue->ring = map_private((size_t)queue->size * queue->stride);
	if (!queue->ring) {
		queue->is_blind = true;
		FIRE(check_limited, "it ran out of memory");
	}
	return queue->ring;
}

/* With its lock. */
static void empty(struct work_queue *queue, bool is_blind)
{
	queue->first = queue->last = 0;
	queue->has_early = queue->in_doubt = false;
	queue->poster = queue->poller = NULL;
	queue->is_blind = is_blind;
}

static void open_queue(struct work_queue *queue, const char *device, int64_t depth, int64_t max_sge,
		       bool is_unordered)
{
	spin_lock(&queue->lock);
	empty(queue, depth <= 0);
	queue->device = device_number(device);
	queue->is_unordered = is_unordered;
	queue->max_pieces = MIN(MAX(max_sge, 1), MOST_PIECES);
	queue->stride = sizeof(struct pending) + queue->max_pieces * sizeof(struct piece);
	/* A provider may take more than it says. */
	for (queue->size = 16; queue->size < 2 * depth && queue->size < MOST_PENDING;)
		queue->size *= 2;
	spin_unlock(&queue->lock);
}

static void close_queue(struct work_queue *queue)
{
	spin_lock(&queue->lock);
	empty(queue, true);
	if (queue->ring)
		munmap(queue->ring, (size_t)queue->size * queue->stride);
	queue->ring = NULL;
	spin_unlock(&queue->lock);
}

void cq_created(const struct rdma_core_verbs_create_cq *e)
{
	struct checked_cq *cq;

	spin_lock(&tables_lock);
	cq = check_take(&cq_pool);
	if (cq) {
		*cq = (struct checked_cq){ .id = e->cq, .arrivals = cq->arrivals };
		map_put(&checked_cqs, e->cq, (uintptr_t)cq);
	}
	spin_unlock(&tables_lock);
}

void cq_destroyed(const struct rdma_core_verbs_destroy_cq *e)
{
	struct checked_cq *cq;

	spin_lock(&tables_lock);
	cq = checked_cq(e->cq);
	if (cq)
		map_remove(&checked_cqs, e->cq);
	/* The event of a QP's end may still be on its way in another thread. */
	if (cq && !cq->senders)
		pool_give(&cq_pool, cq);
	spin_unlock(&tables_lock);
}

/* With the tables locked. */
static struct checked_qp *new_qp(int64_t id)
{
	struct checked_qp *qp = check_take(&qp_pool);

	if (!qp || !map_put(&checked_qps, id, (uintptr_t)qp))
		return NULL;
	qp->id = id;
	qp->number = 0;
	qp->send_cq = qp->recv_cq = NULL;
	qp->srq = NULL;
	qp->sent = qp->received = 0;
	return qp;
}

void srq_created(const struct rdma_core_verbs_create_srq *e)
{
	struct checked_qp *srq;

	/* The other kinds complete with no QP of ours, or with a tag. */
	if (e->srq_type != IBV_SRQT_BASIC && e->srq_type != RDMA_ABSENT)
		return;
	spin_lock(&tables_lock);
	srq = new_qp(e->srq);
	if (srq)
		open_queue(&srq->recv, e->dev, e->max_wr, e->max_sge, true);
	spin_unlock(&tables_lock);
}

static bool list_by_number(struct checked_qp *qp, const struct checked_cq *cq)
{
	return cq && map_put(&qps_by_number, key_of(cq->id, qp->number), (uintptr_t)qp);
}

void qp_created(const struct rdma_core_verbs_create_qp *e)
{
	bool is_unordered = e->qp_type == IBV_QPT_DRIVER;
	struct checked_qp *qp;

	spin_lock(&tables_lock);
	qp = new_qp(e->qp);
	if (qp) {
		qp->number = e->qp_num;
		qp->is_rc = e->qp_type == IBV_QPT_RC;
		qp->signals_all = e->sq_sig_all == 1;
		qp->send_cq = checked_cq(e->send_cq);
		qp->recv_cq = checked_cq(e->recv_cq);
		qp->srq = checked_qp(e->srq);
		open_queue(&qp->send, e->dev, list_by_number(qp, qp->send_cq) ? e->max_send_wr : 0,
			   e->max_send_sge, is_unordered);
		open_queue(&qp->recv, e->dev, list_by_number(qp, qp->recv_cq) ? e->max_recv_wr : 0,
			   e->max_recv_sge, is_unordered);
	}
	if (qp && qp->send_cq) {
		spin_lock(&qp->send_cq->lock);
		qp->next = qp->send_cq->senders;
		qp->send_cq->senders = qp;
		spin_unlock(&qp->send_cq->lock);
	}
	spin_unlock(&tables_lock);
}

void qp_restart(struct checked_qp *qp, bool is_reset)
{
	spin_lock(&qp->send.lock);
	empty(&qp->send, !is_reset || !qp->send_cq);
	qp->sent = OR_ABSENT(is_reset, 0);
	spin_unlock(&qp->send.lock);
	spin_lock(&qp->recv.lock);
	empty(&qp->recv, !is_reset || !qp->recv_cq);
	qp->received = OR_ABSENT(is_reset, 0);
	spin_unlock(&qp->recv.lock);
}

/* A provider may drop completions that were not polled, and an SRQ's receives go with them. */
static void forget_shared_receives(const struct checked_qp *qp)
{
	struct work_queue *queue = qp->srq ? &qp->srq->recv : NULL;

	if (!queue || !__atomic_load_n(&queue->ring, __ATOMIC_RELAXED))
		return;
	spin_lock(&queue->lock);
	for (uint32_t i = queue->first; i != queue->last; i++)
		pending_at(queue, i)->piece_count = 0;
	spin_unlock(&queue->lock);
}

void qp_changed(const struct rdma_core_verbs_modify_qp *e)
{
	struct checked_qp *qp = checked_qp(e->qp);

	if (!qp || (e->qp_state != IBV_QPS_RESET && e->qp_state != IBV_QPS_ERR))
		return;
	qp_restart(qp, e->qp_state == IBV_QPS_RESET);
	if (e->qp_state == IBV_QPS_RESET)
		forget_shared_receives(qp);
}

static void unlist(const struct checked_qp *qp, const struct checked_cq *cq)
{
	if (cq && qp_of_completion(cq->id, qp->number) == qp)
		map_remove(&qps_by_number, key_of(cq->id, qp->number));
}

static void destroyed(int64_t id)
{
	struct checked_qp *qp, **link;

	spin_lock(&tables_lock);
	qp = checked_qp(id);
	if (qp && qp->send_cq) {
		spin_lock(&qp->send_cq->lock);
		for (link = &qp->send_cq->senders; *link != qp;)
			link = &(*link)->next;
		*link = qp->next;
		spin_unlock(&qp->send_cq->lock);
	}
	if (qp) {
		map_remove(&checked_qps, id);
		unlist(qp, qp->send_cq);
		unlist(qp, qp->recv_cq);
		forget_shared_receives(qp);
		close_queue(&qp->send);
		close_queue(&qp->recv);
		pool_give(&qp_pool, qp);
	}
	spin_unlock(&tables_lock);
}

void qp_destroyed(const struct rdma_core_verbs_destroy_qp *e)
{
	destroyed(e->qp);
}

void srq_destroyed(const struct rdma_core_verbs_destroy_srq *e)
{
	destroyed(e->srq);
}

void queues_forget(void)
{
	checked_qps = checked_cqs = qps_by_number = (struct map){};
	qp_pool = (struct pool){ .size = qp_pool.size };
	cq_pool = (struct pool){ .size = cq_pool.size };
}
