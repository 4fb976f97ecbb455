// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Polling for completions. */
#include "check/check.h"
#include "counters/count.h"
#include "cq.h"
#include "qp.h"
#include "ring/writer.h"

typedef int poll_cq_fn(struct ibv_cq *cq, int entries, struct ibv_wc *wc);
typedef int start_poll_fn(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr);
typedef int next_poll_fn(struct ibv_cq_ex *cq);

/* The parts of a struct ibv_wc that an extended CQ may have been made without. */
#define ALL_PARTS ((uint64_t)-1)

static inline bool has_byte_len(enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM ||
	       opcode == IBV_WC_RDMA_READ || opcode == IBV_WC_COMP_SWAP ||
	       opcode == IBV_WC_FETCH_ADD || opcode == IBV_WC_TM_RECV || opcode == IBV_WC_TM_NO_TAG;
}

static inline bool is_datagram(const struct cq *cq, const struct ibv_wc *wc, uint64_t parts)
{
	return cq && (wc->opcode & IBV_WC_RECV) && (parts & IBV_WC_EX_WITH_QP_NUM) &&
	       (qp_by_number(cq->object.device, wc->qp_num) & QP_TAKES_DATAGRAMS);
}

static inline __attribute__((always_inline)) void fire(const struct cq *cq, const struct ibv_wc *wc,
						       uint64_t parts)
{
	int32_t qp_num = OR_ABSENT(parts & IBV_WC_EX_WITH_QP_NUM, wc->qp_num);
	int64_t id = OR_ABSENT(cq, cq->object.id);
	struct rdma_core_verbs_completion e;

	if (wc->status != IBV_WC_SUCCESS) {
		FIRE(completion_failed, id, qp_num, wc->wr_id, wc->status, wc->vendor_err);
		return;
	}
	if (!WANTED(completion))
		return;
	e = (typeof(e)){
		.cq = id,
		.qp_num = qp_num,
		.wr_id = wc->wr_id,
		.status = IBV_WC_SUCCESS,
		.opcode = wc->opcode,
		.byte_len = OR_ABSENT((parts & IBV_WC_EX_WITH_BYTE_LEN) && has_byte_len(wc->opcode),
				      wc->byte_len),
		.wc_flags = wc->wc_flags,
		.src_qp = OR_ABSENT((parts & IBV_WC_EX_WITH_SRC_QP) && is_datagram(cq, wc, parts),
				    wc->src_qp),
		.invalidated_rkey =
			OR_ABSENT((parts & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & IBV_WC_WITH_INV),
				  wc->invalidated_rkey),
	};
	rdma_core_verbs_completion_fire(&e);
}

static __attribute__((noinline)) void count(const struct cq *cq, const struct ibv_wc *wc,
					    uint64_t parts)
{
	struct counters_slot *qp;

	if (parts & IBV_WC_EX_WITH_QP_NUM)
		qp = (void *)(qp_by_number(cq->object.device, wc->qp_num) & ~QP_TAKES_DATAGRAMS);
	else
		qp = __atomic_load_n(&cq->only_qp, __ATOMIC_RELAXED);

	if (__builtin_expect(wc->status == IBV_WC_SUCCESS, 1)) {
		if (qp)
			count_completion(&qp->qp, wc->opcode,
					 parts & IBV_WC_EX_WITH_BYTE_LEN ? wc->byte_len : 0);
		return;
	}
	count_error(cq->object.slot, wc->wr_id, wc->status, wc->vendor_err);
	if (qp) {
		count_error(qp, wc->wr_id, wc->status, wc->vendor_err);
		count_failure(&qp->qp, wc->status);
	}
}

/* Counts a success on a QP whose lane is ours, and returns false for anything else. */
COUNT_INLINE bool count_quickly(const struct cq *cq, uint32_t qp_num, enum ibv_wc_opcode opcode,
				uint32_t byte_len)
{
	const struct map *qps = &cq->object.device->qps;
	struct counters_slot *qp;

	if (__builtin_expect(!__atomic_load_n(&qps->table, __ATOMIC_RELAXED), 0))
		return false;
	qp = (void *)(map_peek(qps, (uintptr_t)qp_num + 1) & ~QP_TAKES_DATAGRAMS);
	if (!qp || !count_is_owner(&qp->qp.completion_owner))
		return false;
	count_completion_in(&qp->qp, LANE_OWNED, opcode, byte_len);
	return true;
}

/* Whether the fast path can serve a CQ: it is known, and this thread owns any counters. */
COUNT_INLINE bool is_ours(const struct cq *cq)
{
	return likely(cq && (!cq->object.slot || count_is_owner(&cq->object.slot->cq.owner)));
}

/* The slow path, for any result and any thread. */
static __attribute__((noinline)) int polled_some(struct ibv_cq *ibcq, int polled,
						 const struct ibv_wc *wc)
{
	const struct cq *cq = cq_of(ibcq);
	int i;

	if (polled < 0) {
		FIRE(poll_cq_failed, object_id(ibcq), polled);
		return polled;
	}
	if (cq && cq->object.slot) {
		count_poll(&cq->object.slot->cq, count_lane(&cq->object.slot->cq.owner), polled);
		for (i = 0; i < polled; i++)
			count(cq, &wc[i], ALL_PARTS);
	}
	for (i = 0; i < polled; i++)
		fire(cq, &wc[i], ALL_PARTS);
	return polled;
}

static __attribute__((noinline)) int traced_poll_cq(struct ibv_cq *ibcq, int entries,
						    struct ibv_wc *wc, poll_cq_fn *real)
{
	SHARE_CLOCK_READING;
	int polled = real(ibcq, entries, wc);
	const struct cq *cq = object_peek(ibcq, OBJECT_CQ);

	if (unlikely(!is_ours(cq) || polled < 0))
		return polled_some(ibcq, polled, wc);
	if (cq->object.slot)
		count_poll(&cq->object.slot->cq, LANE_OWNED, polled);
	for (const struct ibv_wc *end = wc + polled; wc != end; wc++) {
		if (cq->object.slot &&
		    unlikely(wc->status ||
			     !count_quickly(cq, wc->qp_num, wc->opcode, wc->byte_len)))
			count(cq, wc, ALL_PARTS);
		fire(cq, wc, ALL_PARTS);
	}
	return polled;
}

DATA_PATH(int, poll_cq, ALL_IDLE(completion), real_ops(cq->context)->poll_cq,
	  (struct ibv_cq * cq, int entries, struct ibv_wc *wc), cq, entries, wc);

/* An empty poll is no event, so the checks are told of it here. */
static int checked_poll_cq(struct ibv_cq *cq, int entries, struct ibv_wc *wc)
{
	struct moment before = check_moment();
	int polled = any_poll_cq(cq, entries, wc);

	if (!polled && entries > 0)
		check_empty_poll(object_id(cq), before);
	return polled;
}

void wrap_poll(struct verbs_context *context)
{
	WRAP_DATA_PATH(context->context.ops.poll_cq, poll_cq);
	if (is_checking() && context->context.ops.poll_cq)
		context->context.ops.poll_cq = checked_poll_cq;
}

/* Reads only what is valid for this completion, and only what is needed. */
static inline __attribute__((always_inline)) void
read_completion(struct ibv_cq_ex *ibcq, struct ibv_wc *wc, uint64_t parts, bool recorded)
{
	wc->wr_id = ibcq->wr_id;
	wc->status = ibcq->status;
	if (parts & IBV_WC_EX_WITH_QP_NUM)
		wc->qp_num = ibv_wc_read_qp_num(ibcq);
	if (wc->status != IBV_WC_SUCCESS) {
		wc->vendor_err = ibv_wc_read_vendor_err(ibcq);
		return;
	}

	wc->opcode = ibv_wc_read_opcode(ibcq);
	if ((parts & IBV_WC_EX_WITH_BYTE_LEN) && has_byte_len(wc->opcode))
		wc->byte_len = ibv_wc_read_byte_len(ibcq);
	if (!recorded)
		return;
	wc->wc_flags = ibv_wc_read_wc_flags(ibcq);
	if ((parts & IBV_WC_EX_WITH_SRC_QP) && (wc->opcode & IBV_WC_RECV))
		wc->src_qp = ibv_wc_read_src_qp(ibcq);
	if ((parts & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & IBV_WC_WITH_INV))
		wc->invalidated_rkey = ibv_wc_read_invalidated_rkey(ibcq);
}

static __attribute__((noinline)) int polled_one(struct ibv_cq_ex *ibcq, int ret, bool first)
{
	const struct cq *cq = cq_of(ibcq);
	struct ibv_wc wc = {};
	bool recorded;

	if (!cq)
		return ret;
	if (ret) {
		if (ret != ENOENT)
			FIRE(poll_cq_failed, cq->object.id, ret);
		else if (first && cq->object.slot)
			count_poll(&cq->object.slot->cq, count_lane(&cq->object.slot->cq.owner), 0);
		return ret;
	}

	recorded = EITHER_WANTED(completion);
	if (!recorded && !cq->object.slot)
		return ret;
	read_completion(ibcq, &wc, cq->parts, recorded);
	if (cq->object.slot) {
		count_poll(&cq->object.slot->cq, count_lane(&cq->object.slot->cq.owner), 1);
		count(cq, &wc, cq->parts);
	}
	if (recorded)
		fire(cq, &wc, cq->parts);
	return ret;
}

/* The fast path while events are recorded, and not counted. */
static __attribute__((noinline)) int record_one(const struct cq *cq, struct ibv_cq_ex *ibcq)
{
	struct ibv_wc wc;

	wc.qp_num = wc.byte_len = wc.src_qp = wc.invalidated_rkey = 0;
	read_completion(ibcq, &wc, cq->parts, true);
	fire(cq, &wc, cq->parts);
	return 0;
}

COUNT_INLINE int after_poll(struct ibv_cq_ex *ibcq, int ret, bool first)
{
	const struct cq *cq = object_peek(ibcq, OBJECT_CQ);
	enum ibv_wc_opcode opcode;
	uint32_t byte_len = 0;

	if (is_ours(cq) && ret == ENOENT) {
		if (first && cq->object.slot)
			count_poll(&cq->object.slot->cq, LANE_OWNED, 0);
		return ret;
	}
	if (cq && !cq->object.slot && !ret && WANTED(completion))
		return record_one(cq, ibcq);
	if (!is_ours(cq) || !cq->object.slot || ret || ibcq->status ||
	    !(cq->parts & IBV_WC_EX_WITH_QP_NUM) || WANTED(completion))
		return polled_one(ibcq, ret, first);

	opcode = ibv_wc_read_opcode(ibcq);
	if (opcode >= IBV_WC_RECV && (cq->parts & IBV_WC_EX_WITH_BYTE_LEN) && has_byte_len(opcode))
		byte_len = ibv_wc_read_byte_len(ibcq);
	if (!count_quickly(cq, ibv_wc_read_qp_num(ibcq), opcode, byte_len))
		return polled_one(ibcq, 0, first);
	count_poll(&cq->object.slot->cq, LANE_OWNED, 1);
	return 0;
}

static __attribute__((noinline)) int
traced_start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr, start_poll_fn *real)
{
	SHARE_CLOCK_READING;

	return after_poll(cq, real(cq, attr), true);
}

static __attribute__((noinline)) int traced_next_poll(struct ibv_cq_ex *cq, next_poll_fn *real)
{
	SHARE_CLOCK_READING;

	return after_poll(cq, real(cq), false);
}

DATA_PATH(int, start_poll, ALL_IDLE(completion), cq_of(cq)->real_start_poll,
	  (struct ibv_cq_ex * cq, struct ibv_poll_cq_attr *attr), cq, attr);
DATA_PATH(int, next_poll, ALL_IDLE(completion), cq_of(cq)->real_next_poll, (struct ibv_cq_ex * cq),
	  cq);

static int checked_start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr)
{
	struct moment before = check_moment();
	int ret = any_start_poll(cq, attr);

	if (ret == ENOENT)
		check_empty_poll(object_id(cq), before);
	return ret;
}

/* What the program asked for, less what the provider has no function for. */
static uint64_t readable_parts(const struct ibv_cq_ex *ibcq, uint64_t asked)
{
	return asked & ((ibcq->read_qp_num ? IBV_WC_EX_WITH_QP_NUM : 0) |
			(ibcq->read_byte_len ? IBV_WC_EX_WITH_BYTE_LEN : 0) |
			(ibcq->read_src_qp ? IBV_WC_EX_WITH_SRC_QP : 0) |
			(ibcq->read_imm_data ? IBV_WC_EX_WITH_IMM : 0));
}

void wrap_extended_poll(struct ibv_cq_ex *ibcq)
{
	struct cq *cq = cq_of(ibcq);

	if (!ibcq->read_opcode || !ibcq->read_vendor_err || !ibcq->read_wc_flags)
		return;
	cq->parts = readable_parts(ibcq, cq->e.wc_flags);
	cq->real_start_poll = ibcq->start_poll;
	cq->real_next_poll = ibcq->next_poll;
	WRAP_DATA_PATH(ibcq->start_poll, start_poll);
	WRAP_DATA_PATH(ibcq->next_poll, next_poll);
	if (is_checking() && ibcq->start_poll)
		ibcq->start_poll = checked_start_poll;
}
