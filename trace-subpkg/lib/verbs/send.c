// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* ibv_post_send(). */
#include "check/check.h"
#include "counters/count.h"
#include "post.h"
#include "qp.h"
#include "ring/writer.h"

typedef int post_send_fn(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);

/* For an opcode with no data, programs leave sg_list uninitialized. */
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

static __attribute__((noinline)) void count_sends(const struct qp *qp, const struct ibv_send_wr *wr,
						  int sign)
{
	struct qp_counters *counters = &qp->object.slot->qp;
	int lane = count_lane(&counters->send_owner);
	int left = BATCH_MAX_REQUESTS;

	for (; wr && left; wr = wr->next, left--)
		count_send(counters, lane, wr->opcode, wr->send_flags,
			   has_data(wr) ? length_of(wr, qp->e.max_send_sge) : 0, sign);
}

static inline __attribute__((always_inline)) void set_destination(struct batch *batch,
								  struct request *request,
								  const struct ibv_qp *qp,
								  const struct ibv_send_wr *wr)
{
	struct rdma_core_verbs_post_send *e = &request->e;

	switch ((int)wr->opcode) {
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

/* The slow path, for any chain and any thread. */
static __attribute__((noinline)) int post_chain(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
						struct ibv_send_wr **bad_wr, post_send_fn *real)
{
	SHARE_CLOCK_READING;
	struct batch *batch = sends_are_wanted() ? batch_take() : NULL;
	const struct qp *qp = qp_of(ibqp);
	bool counted = counters_of(qp);
	struct ibv_send_wr *bad;
	uint32_t count;
	int index, ret;

	if (batch)
		copy_sends(batch, qp, ibqp, wr);
	if (counted)
		count_sends(qp, wr, 1);
	ret = POST(real, ibqp, wr, bad_wr, &bad);
	if (ret && counted)
		count_sends(qp, bad ?: wr, -1);
	if (!batch)
		return ret;

	count = accepted(batch, ret, bad, &index);
	batch_fire_sends(batch, count);
	if (count < batch->count)
		request_fire_refused(&batch->requests[count], index, RDMA_ABSENT, error_of(ret));
	batch_keep_or_free(batch);
	return ret;
}

/* The fast path: one request with one entry, whose copy fits on the stack. */
static __attribute__((noinline)) int traced_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr,
						      struct ibv_send_wr **bad_wr,
						      post_send_fn *real)
{
	const struct qp *qp = object_peek(ibqp, OBJECT_QP);
	struct qp_counters *counters = counters_of(qp);
	struct ibv_send_wr *bad;
	struct request request;
	struct ibv_sge sge;
	int ret;

	if (unlikely(!qp || !wr || !has_data(wr) ||
		     !has_one_entry(wr->next, wr->sg_list, wr->num_sge) ||
		     (counters && !count_is_owner(&counters->send_owner))))
		return post_chain(ibqp, wr, bad_wr, real);
	if (counters)
		count_send(counters, LANE_OWNED, wr->opcode, wr->send_flags, wr->sg_list->length,
			   1);

	if (!EITHER_WANTED(post_send)) {
		ret = real(ibqp, wr, bad_wr);
	} else {
		SHARE_CLOCK_READING;

		sge = *wr->sg_list;
		request_init(&request, qp->object.id, ibqp->qp_num, wr->wr_id, wr->opcode,
			     wr->send_flags);
		set_destination(NULL, &request, ibqp, wr);
		request.e.length = sge.length;
		request.e.num_sge = 1;
		request.e.sge_addr = &sge.addr;
		request.e.sge_length = &sge.length;
		request.e.sge_lkey = wr->send_flags & IBV_SEND_INLINE ? NULL : &sge.lkey;
		ret = POST(real, ibqp, wr, bad_wr, &bad);
		if (likely(!ret))
			rdma_core_verbs_post_send_fire(&request.e);
		else
			request_fire_refused(&request, OR_ABSENT(bad == wr, 0), RDMA_ABSENT,
					     error_of(ret));
	}
	if (unlikely(ret) && qp->object.slot)
		count_sends(qp, wr, -1);
	return ret;
}

DATA_PATH(int, post_send, ALL_IDLE(post_send), real_ops(qp->context)->post_send,
	  (struct ibv_qp * qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr), qp, wr,
	  bad_wr);

static int checked_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr)
{
	check_before_post(wr && (wr->next || wr->opcode != IBV_WR_SEND));
	return any_post_send(qp, wr, bad_wr);
}

void wrap_send(struct verbs_context *context)
{
	WRAP_DATA_PATH(context->context.ops.post_send, post_send);
	if (is_checking() && context->context.ops.post_send)
		context->context.ops.post_send = checked_post_send;
}
