// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting receives: to a QP, a shared receive queue or a work queue. */
#include "counters/count.h"
#include "post.h"
#include "qp.h"
#include "ring/writer.h"
#include "srq.h"
#include "wq.h"

typedef int post_recv_fn(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
typedef int post_srq_recv_fn(struct ibv_srq *srq, struct ibv_recv_wr *wr,
			     struct ibv_recv_wr **bad_wr);
typedef int post_wq_recv_fn(struct ibv_wq *wq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

static inline int chain_length(const struct ibv_recv_wr *wr)
{
	int length = 0;

	for (; wr && length < BATCH_MAX_REQUESTS; wr = wr->next)
		length++;
	return length;
}

static struct batch *copy_receives(const struct ibv_recv_wr *wr, int64_t max_sge)
{
	struct batch *batch = batch_take();
	struct request *request;

	for (; batch && wr && (request = batch_add(batch, wr)); wr = wr->next) {
		request->e.wr_id = wr->wr_id;
		request->e.send_flags = 0;
		batch_set_sges(batch, request, wr->sg_list, wr->num_sge, max_sge);
	}
	return batch;
}

/* Fires a batch of receives and ends it. The rest are the fields that name the queue. */
#define FIRE_RECEIVES(event, batch, ret, bad, ...)                                                 \
	do {                                                                                       \
		struct request *r = (batch)->requests;                                             \
		int index;                                                                         \
		uint32_t count = accepted(batch, ret, bad, &index);                                \
                                                                                                   \
		for (; count; count--, r++) {                                                      \
			batch_link_sges(batch, r);                                                 \
			rdma_core_verbs_##event##_fire(&(struct rdma_core_verbs_##event){          \
				__VA_ARGS__, r->e.wr_id, r->e.length, r->e.num_sge, r->e.sge_addr, \
				r->e.sge_length, r->e.sge_lkey });                                 \
		}                                                                                  \
		if ((ret) && (batch)->count > (uint32_t)(r - (batch)->requests))                   \
			FIRE(event##_failed, __VA_ARGS__, r->e.wr_id, r->e.length, r->e.num_sge,   \
			     index, error_of(ret));                                                \
		batch_keep_or_free(batch);                                                         \
	} while (0)

/* The slow path, for any chain and any thread. */
static __attribute__((noinline)) int post_chain(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
						struct ibv_recv_wr **bad_wr, post_recv_fn *real)
{
	SHARE_CLOCK_READING;
	const struct qp *qp = qp_of(ibqp);
	struct qp_counters *counters = counters_of(qp);
	int64_t id = OR_ABSENT(qp, qp->object.id);
	uint32_t qp_num = ibqp->qp_num;
	struct batch *batch = NULL;
	struct ibv_recv_wr *bad;
	int ret;

	if (EITHER_WANTED(post_recv))
		batch = copy_receives(wr, OR_ABSENT(qp, qp->e.max_recv_sge));
	if (counters)
		count_receives(counters, chain_length(wr));
	ret = POST(real, ibqp, wr, bad_wr, &bad);
	if (ret && counters)
		count_receives(counters, -chain_length(bad ?: wr));
	if (batch)
		FIRE_RECEIVES(post_recv, batch, ret, bad, id, qp_num);
	return ret;
}

/* The fast path: one request with one entry, whose copy fits on the stack. */
static __attribute__((noinline)) int traced_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
						      struct ibv_recv_wr **bad_wr,
						      post_recv_fn *real)
{
	const struct qp *qp = object_peek(ibqp, OBJECT_QP);
	struct qp_counters *counters = counters_of(qp);
	struct rdma_core_verbs_post_recv e;
	struct ibv_recv_wr *bad;
	struct ibv_sge sge;
	int ret;

	if (unlikely(!qp || !wr || !has_one_entry(wr->next, wr->sg_list, wr->num_sge) ||
		     (counters && !count_is_owner(&counters->receive_owner))))
		return post_chain(ibqp, wr, bad_wr, real);
	if (counters)
		counter_add(LANE_OWNED, &counters->posted_receives[LANE_OWNED], 1);

	if (!EITHER_WANTED(post_recv)) {
		ret = real(ibqp, wr, bad_wr);
	} else {
		SHARE_CLOCK_READING;

		sge = *wr->sg_list;
		e = (typeof(e)){ qp->object.id, ibqp->qp_num, wr->wr_id, sge.length, 1,
				 &sge.addr,	&sge.length,  &sge.lkey };
		ret = POST(real, ibqp, wr, bad_wr, &bad);
		if (likely(!ret))
			rdma_core_verbs_post_recv_fire(&e);
		else
			FIRE(post_recv_failed, e.qp, e.qp_num, e.wr_id, e.length, 1,
			     OR_ABSENT(bad == wr, 0), error_of(ret));
	}
	if (unlikely(ret) && counters)
		count_receives(counters, -1);
	return ret;
}

DATA_PATH(int, post_recv, IDLE(post_recv), real_ops(qp->context)->post_recv,
	  (struct ibv_qp * qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr), qp, wr,
	  bad_wr);

/* A shared queue has the same two paths. */
static __attribute__((noinline)) int post_srq_chain(struct ibv_srq *srq, struct ibv_recv_wr *wr,
						    struct ibv_recv_wr **bad_wr,
						    post_srq_recv_fn *real)
{
	SHARE_CLOCK_READING;
	struct batch *batch = copy_receives(wr, srq_max_sge(srq));
	int64_t id = object_id(srq);
	struct ibv_recv_wr *bad;
	int ret = POST(real, srq, wr, bad_wr, &bad);

	if (batch)
		FIRE_RECEIVES(post_srq_recv, batch, ret, bad, id);
	return ret;
}

static __attribute__((noinline)) int traced_post_srq_recv(struct ibv_srq *ibsrq,
							  struct ibv_recv_wr *wr,
							  struct ibv_recv_wr **bad_wr,
							  post_srq_recv_fn *real)
{
	const struct object *srq;
	struct rdma_core_verbs_post_srq_recv e;
	struct ibv_recv_wr *bad;
	struct ibv_sge sge;
	int ret;

	if (!EITHER_WANTED(post_srq_recv))
		return real(ibsrq, wr, bad_wr);
	srq = object_peek(ibsrq, OBJECT_SRQ);
	if (unlikely(!srq || !wr || !has_one_entry(wr->next, wr->sg_list, wr->num_sge)))
		return post_srq_chain(ibsrq, wr, bad_wr, real);
	sge = *wr->sg_list;
	e = (typeof(e)){ srq->id, wr->wr_id, sge.length, 1, &sge.addr, &sge.length, &sge.lkey };
	ret = POST(real, ibsrq, wr, bad_wr, &bad);
	if (likely(!ret))
		rdma_core_verbs_post_srq_recv_fire(&e);
	else
		FIRE(post_srq_recv_failed, e.srq, e.wr_id, e.length, 1, OR_ABSENT(bad == wr, 0),
		     error_of(ret));
	return ret;
}

DATA_PATH(int, post_srq_recv, IDLE(post_srq_recv), real_ops(srq->context)->post_srq_recv,
	  (struct ibv_srq * srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr), srq, wr,
	  bad_wr);

void wrap_receive(struct verbs_context *context)
{
	WRAP_DATA_PATH(context->context.ops.post_recv, post_recv);
	WRAP_DATA_PATH(context->context.ops.post_srq_recv, post_srq_recv);
}

static __attribute__((noinline)) int traced_post_wq_recv(struct ibv_wq *ibwq,
							 struct ibv_recv_wr *wr,
							 struct ibv_recv_wr **bad_wr,
							 post_wq_recv_fn *real)
{
	const struct wq *wq = wq_of(ibwq);
	int64_t id = OR_ABSENT(wq, wq->object.id);
	struct batch *batch = NULL;
	struct ibv_recv_wr *bad;
	int ret;

	if (EITHER_WANTED(post_wq_recv))
		batch = copy_receives(wr, OR_ABSENT(wq, wq->e.max_sge));
	ret = POST(real, ibwq, wr, bad_wr, &bad);
	if (batch)
		FIRE_RECEIVES(post_wq_recv, batch, ret, bad, id);
	return ret;
}

DATA_PATH(int, post_wq_recv, IDLE(post_wq_recv), wq_of(wq)->real_post,
	  (struct ibv_wq * wq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr), wq, wr,
	  bad_wr);

void wrap_wq_post(struct wq *wq, struct ibv_wq *ibwq)
{
	wq->real_post = ibwq->post_recv;
	WRAP_DATA_PATH(ibwq->post_recv, post_wq_recv);
}
