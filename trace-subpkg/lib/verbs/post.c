// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Posting chains of work requests. */
#include "batch.h"
#include "counters/count.h"
#include "qp.h"
#include "srq.h"
#include "thunks.h"
#include "wq.h"

/*
 * Returns how many of a chain's requests were accepted, and sets index to the
 * place of the one that was refused, if the provider named one of them.
 */
static uint32_t accepted(const struct batch *batch, int ret, const void *bad, int *index)
{
	uint32_t i;

	*index = RDMA_ABSENT;
	if (!ret)
		return batch->count;
	for (i = 0; i < batch->count; i++) {
		if (batch->requests[i].wr == bad) {
			*index = (int)i;
			return i;
		}
	}
	return batch->incomplete ? batch->count : 0;
}

/* Where there is none, programs leave the list unset. */
static inline bool has_data(const struct ibv_send_wr *wr)
{
	return wr->opcode != IBV_WR_LOCAL_INV && wr->opcode != IBV_WR_BIND_MW;
}

static inline int64_t length_of(const struct ibv_send_wr *wr, int64_t max_sge)
{
	int64_t length = 0;
	int i;

	if (!sges_are_readable(wr->sg_list, wr->num_sge, max_sge))
		return 0;
	for (i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length;
}

COUNT_INLINE void count_sends_in(const struct qp *qp, int lane, const struct ibv_send_wr *wr,
				 int sign)
{
	struct qp_counters *counters = &qp->slot->qp;
	int left = BATCH_MAX_REQUESTS;

	for (; wr && left; wr = wr->next, left--)
		count_send(counters, lane, wr->opcode, wr->send_flags,
			   has_data(wr) ? length_of(wr, qp->e.max_send_sge) : 0, sign);
}

static __attribute__((noinline)) void count_sends(const struct qp *qp, const struct ibv_send_wr *wr,
						  int sign)
{
	count_sends_in(qp, count_lane(&qp->slot->qp.send_owner), wr, sign);
}

static inline int chain_length(const struct ibv_recv_wr *wr)
{
	int length = 0;

	for (; wr && length < BATCH_MAX_REQUESTS; wr = wr->next)
		length++;
	return length;
}

/*
 * Makes the call with a bad_wr of our own, to see whether the provider writes
 * it. Only then is the host's written. bad gets the request named, or NULL.
 */
#define POST(real, queue, wr, bad_wr, bad)                              \
	({                                                              \
		typeof(wr) unwritten_ = (void *)&unwritten_;            \
		typeof(wr) ours_ = unwritten_;                          \
		int ret_ = (real)(queue, wr, (bad_wr) ? &ours_ : NULL); \
                                                                        \
		*(bad) = NULL;                                          \
		if ((bad_wr) && ours_ != unwritten_)                    \
			*(bad_wr) = *(bad) = ours_;                     \
		ret_;                                                   \
	})

static inline int counted_post_send(const struct qp *qp, struct ibv_qp *ibqp,
				    struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr,
				    struct ibv_send_wr **bad)
{
	bool counted = counters_of(qp);
	int ret;

	if (counted)
		count_sends(qp, wr, 1);
	ret = POST(get_ops(ibqp->context)->post_send, ibqp, wr, bad_wr, bad);
	if (ret && counted)
		count_sends(qp, *bad ?: wr, -1);
	return ret;
}

static inline __attribute__((always_inline)) void set_destination(struct batch *batch,
								  struct request *request,
								  const struct ibv_qp *qp,
								  const struct ibv_send_wr *wr)
{
	struct rdma_core_verbs_post_send *e = &request->e;

	switch (wr->opcode) {
	case IBV_WR_RDMA_WRITE:
	case IBV_WR_RDMA_WRITE_WITH_IMM:
	case IBV_WR_RDMA_READ:
	case IBV_WR_ATOMIC_WRITE:
	case IBV_WR_FLUSH:
		e->remote_addr = wr->wr.rdma.remote_addr;
		e->rkey = wr->wr.rdma.rkey;
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		e->remote_addr = wr->wr.atomic.remote_addr;
		e->rkey = wr->wr.atomic.rkey;
		break;
	case IBV_WR_LOCAL_INV:
	case IBV_WR_SEND_WITH_INV:
		e->rkey = wr->invalidate_rkey;
		break;
	case IBV_WR_BIND_MW:
		batch_add_binding(batch, request, qp, wr->bind_mw.mw, wr->bind_mw.rkey,
				  &wr->bind_mw.bind_info);
		break;
	default:
		if (qp->qp_type == IBV_QPT_UD || qp->qp_type == IBV_QPT_DRIVER) {
			e->ah = object_id(wr->wr.ud.ah);
			e->remote_qpn = wr->wr.ud.remote_qpn;
			e->remote_qkey = wr->wr.ud.remote_qkey;
		}
		break;
	}
	if (qp->qp_type == IBV_QPT_XRC_SEND)
		e->remote_qpn = wr->qp_type.xrc.remote_srqn;
}

static void copy_sends(struct batch *batch, const struct qp *qp, const struct ibv_qp *ibqp,
		       const struct ibv_send_wr *wr)
{
	struct request *request;

	for (; wr && (request = batch_add(batch, wr)); wr = wr->next) {
		request_init(request, OR_ABSENT(qp, qp->object.id), ibqp->qp_num, wr->wr_id,
			     wr->opcode, wr->send_flags);
		if (has_data(wr))
			batch_set_sges(batch, request, wr->sg_list, wr->num_sge,
				       OR_ABSENT(qp, qp->e.max_send_sge));
		set_destination(batch, request, ibqp, wr);
	}
}

static __attribute__((noinline)) int recorded_post_send(const struct qp *qp, struct ibv_qp *ibqp,
							struct ibv_send_wr *wr,
							struct ibv_send_wr **bad_wr)
{
	struct batch *batch = batch_take();
	struct ibv_send_wr *bad;
	uint32_t count;
	int index, ret;

	if (batch)
		copy_sends(batch, qp, ibqp, wr);
	ret = counted_post_send(qp, ibqp, wr, bad_wr, &bad);
	if (!batch)
		return ret;

	count = accepted(batch, ret, bad, &index);
	batch_fire_sends(batch, count);
	if (count < batch->count)
		request_fire_refused(&batch->requests[count], index, RDMA_ABSENT, error_of(ret));
	batch_keep_or_free(batch);
	return ret;
}

static inline bool has_one_entry(const void *next, const struct ibv_sge *sges, int num_sge)
{
	return likely(!next && sges && num_sge == 1);
}

/* The commonest call needs no batch: a copy fits on the stack. */
static __attribute__((noinline)) int recorded_single_send(const struct qp *qp, struct ibv_qp *ibqp,
							  struct ibv_send_wr *wr,
							  struct ibv_send_wr **bad_wr)
{
	struct ibv_sge sge = *wr->sg_list;
	struct ibv_send_wr *bad;
	struct request request;
	int ret;

	request_init(&request, qp->object.id, ibqp->qp_num, wr->wr_id, wr->opcode, wr->send_flags);
	set_destination(NULL, &request, ibqp, wr);
	request.e.length = sge.length;
	request.e.num_sge = 1;
	request.e.sge_addr = &sge.addr;
	request.e.sge_length = &sge.length;
	request.e.sge_lkey = wr->send_flags & IBV_SEND_INLINE ? NULL : &sge.lkey;

	ret = counted_post_send(qp, ibqp, wr, bad_wr, &bad);
	if (likely(!ret))
		rdma_core_verbs_post_send_fire(&request.e);
	else
		request_fire_refused(&request, OR_ABSENT(bad == wr, 0), RDMA_ABSENT, error_of(ret));
	return ret;
}

static __attribute__((noinline)) int traced_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
						      struct ibv_send_wr **bad_wr)
{
	const struct qp *qp = qp_of(ibqp);
	struct ibv_send_wr *bad;

	if (!EITHER_WANTED(post_send))
		return counted_post_send(qp, ibqp, wr, bad_wr, &bad);
	if (qp && wr && has_data(wr) && has_one_entry(wr->next, wr->sg_list, wr->num_sge))
		return recorded_single_send(qp, ibqp, wr, bad_wr);
	return recorded_post_send(qp, ibqp, wr, bad_wr);
}

static __attribute__((noinline)) int counted_chain(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
						   struct ibv_send_wr **bad_wr, const struct qp *qp)
{
	struct ibv_send_wr *bad;
	int ret;

	count_sends_in(qp, LANE_OWNED, wr, 1);
	ret = POST(get_ops(ibqp->context)->post_send, ibqp, wr, bad_wr, &bad);
	if (__builtin_expect(ret, 0))
		count_sends(qp, bad ?: wr, -1);
	return ret;
}

static __attribute__((cold, noinline)) int uncount_send(const struct qp *qp,
							const struct ibv_send_wr *wr, int ret)
{
	count_sends(qp, wr, -1);
	return ret;
}

static int counting_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
			      struct ibv_send_wr **bad_wr)
{
	const struct qp *qp = object_peek(ibqp, &qp_type);
	struct qp_counters *counters = counters_of(qp);
	int ret;

	if (unlikely(!counters || !count_is_owner(&counters->send_owner) ||
		     EITHER_WANTED(post_send)))
		return traced_post_send(ibqp, wr, bad_wr);
	if (unlikely(!wr || wr->opcode > IBV_WR_ATOMIC_FETCH_AND_ADD ||
		     !has_one_entry(wr->next, wr->sg_list, wr->num_sge)))
		return counted_chain(ibqp, wr, bad_wr, qp);

	/* Of a single request, there is no need to ask which was refused. */
	count_send(counters, LANE_OWNED, wr->opcode, wr->send_flags, wr->sg_list->length, 1);
	ret = get_ops(ibqp->context)->post_send(ibqp, wr, bad_wr);
	return likely(!ret) ? 0 : uncount_send(qp, wr, ret);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	if (IDLE(post_send))
		return get_ops(qp->context)->post_send(qp, wr, bad_wr);
	return traced_post_send(qp, wr, bad_wr);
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

static __attribute__((noinline)) int traced_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
						      struct ibv_recv_wr **bad_wr)
{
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
	ret = POST(get_ops(ibqp->context)->post_recv, ibqp, wr, bad_wr, &bad);
	if (ret && counters)
		count_receives(counters, -chain_length(bad ?: wr));
	if (batch)
		FIRE_RECEIVES(post_recv, batch, ret, bad, id, qp_num);
	return ret;
}

static __attribute__((cold, noinline)) int uncount_receive(struct qp_counters *counters, int ret)
{
	count_receives(counters, -1);
	return ret;
}

static int counting_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
			      struct ibv_recv_wr **bad_wr)
{
	struct qp_counters *counters = counters_of(object_peek(ibqp, &qp_type));
	int ret;

	if (unlikely(!counters || !count_is_owner(&counters->receive_owner) || !wr || wr->next ||
		     EITHER_WANTED(post_recv)))
		return traced_post_recv(ibqp, wr, bad_wr);
	counter_add(LANE_OWNED, &counters->posted_receives[LANE_OWNED], 1);
	ret = get_ops(ibqp->context)->post_recv(ibqp, wr, bad_wr);
	return likely(!ret) ? 0 : uncount_receive(counters, ret);
}

/* With no counters, and a short way for the commonest call. */
static __attribute__((noinline)) int recorded_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr,
							struct ibv_recv_wr **bad_wr)
{
	const struct qp *qp = object_peek(ibqp, &qp_type);
	struct rdma_core_verbs_post_recv e;
	struct ibv_recv_wr *bad;
	struct ibv_sge sge;
	int ret;

	if (!qp || !wr || !has_one_entry(wr->next, wr->sg_list, wr->num_sge))
		return traced_post_recv(ibqp, wr, bad_wr);
	sge = *wr->sg_list;
	e = (typeof(e)){ qp->object.id, ibqp->qp_num, wr->wr_id, sge.length, 1,
			 &sge.addr,	&sge.length,  &sge.lkey };
	ret = POST(get_ops(ibqp->context)->post_recv, ibqp, wr, bad_wr, &bad);
	if (likely(!ret))
		rdma_core_verbs_post_recv_fire(&e);
	else
		FIRE(post_recv_failed, e.qp, e.qp_num, e.wr_id, e.length, 1,
		     OR_ABSENT(bad == wr, 0), error_of(ret));
	return ret;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	if (IDLE(post_recv))
		return get_ops(qp->context)->post_recv(qp, wr, bad_wr);
	return recorded_post_recv(qp, wr, bad_wr);
}

static __attribute__((noinline)) int
traced_post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	struct batch *batch = NULL;
	struct ibv_recv_wr *bad;
	int64_t id = 0;
	int ret;

	if (EITHER_WANTED(post_srq_recv)) {
		id = object_id(srq);
		batch = copy_receives(wr, srq_max_sge(srq));
	}
	ret = POST(get_ops(srq->context)->post_srq_recv, srq, wr, bad_wr, &bad);
	if (batch)
		FIRE_RECEIVES(post_srq_recv, batch, ret, bad, id);
	return ret;
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	if (IDLE(post_srq_recv))
		return get_ops(srq->context)->post_srq_recv(srq, wr, bad_wr);
	return traced_post_srq_recv(srq, wr, bad_wr);
}

void wrap_post(struct verbs_context *context)
{
	/* The private table keeps the real ones, so an idle wrapper needs no look-up. */
	context->context.ops.post_send = counting ? counting_post_send : post_send;
	context->context.ops.post_recv = counting ? counting_post_recv : post_recv;
	context->context.ops.post_srq_recv = post_srq_recv;
}

typedef int wq_post_fn(struct ibv_wq *wq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);

static __attribute__((noinline)) int traced_post_wq_recv(struct ibv_wq *ibwq,
							 struct ibv_recv_wr *wr,
							 struct ibv_recv_wr **bad_wr,
							 wq_post_fn *real)
{
	const struct wq *wq = object_find(ibwq, &wq_type);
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

static any_function real_wq_posts[THUNKS];

#define WQ_THUNK(i)                                                                         \
	static int post_wq_recv_##i(struct ibv_wq *wq, struct ibv_recv_wr *wr,              \
				    struct ibv_recv_wr **bad_wr)                            \
	{                                                                                   \
		if (IDLE(post_wq_recv))                                                     \
			return ((wq_post_fn *)real_wq_posts[i])(wq, wr, bad_wr);            \
		return traced_post_wq_recv(wq, wr, bad_wr, (wq_post_fn *)real_wq_posts[i]); \
	}
FOR_EACH_THUNK(WQ_THUNK)

void wrap_wq_post(struct ibv_wq *wq)
{
#define WQ_THUNK_NAME(i) (any_function) post_wq_recv_##i,
	static const any_function thunks[] = { FOR_EACH_THUNK(WQ_THUNK_NAME) };

	PUT_THUNK(wq->post_recv, real_wq_posts, thunks);
}
