// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A queue pair's attributes: changing them, and dumping them. */
#include "counters/count.h"
#include "qp.h"

/* Each attribute that is one number, with the bit that sets it. */
/* clang-format off */
#define FOR_EACH_NUMBER(X) \
	X(IBV_QP_STATE, qp_state, qp_state) \
	X(IBV_QP_CUR_STATE, cur_qp_state, cur_qp_state) \
	X(IBV_QP_EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify, en_sqd_async_notify) \
	X(IBV_QP_ACCESS_FLAGS, qp_access_flags, qp_access_flags) \
	X(IBV_QP_PKEY_INDEX, pkey_index, pkey_index) \
	X(IBV_QP_PORT, port_num, port_num) \
	X(IBV_QP_QKEY, qkey, qkey) \
	X(IBV_QP_PATH_MTU, path_mtu, path_mtu) \
	X(IBV_QP_TIMEOUT, timeout, timeout) \
	X(IBV_QP_RETRY_CNT, retry_cnt, retry_cnt) \
	X(IBV_QP_RNR_RETRY, rnr_retry, rnr_retry) \
	X(IBV_QP_RQ_PSN, rq_psn, rq_psn) \
	X(IBV_QP_MAX_QP_RD_ATOMIC, max_rd_atomic, max_rd_atomic) \
	X(IBV_QP_ALT_PATH, alt_pkey_index, alt_pkey_index) \
	X(IBV_QP_ALT_PATH, alt_port_num, alt_port_num) \
	X(IBV_QP_ALT_PATH, alt_timeout, alt_timeout) \
	X(IBV_QP_MIN_RNR_TIMER, min_rnr_timer, min_rnr_timer) \
	X(IBV_QP_SQ_PSN, sq_psn, sq_psn) \
	X(IBV_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic, max_dest_rd_atomic) \
	X(IBV_QP_PATH_MIG_STATE, path_mig_state, path_mig_state) \
	X(IBV_QP_CAP, max_send_wr, cap.max_send_wr) \
	X(IBV_QP_CAP, max_recv_wr, cap.max_recv_wr) \
	X(IBV_QP_CAP, max_send_sge, cap.max_send_sge) \
	X(IBV_QP_CAP, max_recv_sge, cap.max_recv_sge) \
	X(IBV_QP_CAP, max_inline_data, cap.max_inline_data) \
	X(IBV_QP_DEST_QPN, dest_qp_num, dest_qp_num) \
	X(IBV_QP_RATE_LIMIT, rate_limit, rate_limit)
/* clang-format on */

struct description {
	struct rdma_core_verbs_modify_qp e;
	struct path_text text, alt_text;
};

static void describe(struct description *d, const struct ibv_qp_attr *attr, int mask,
		     const struct source_gid *source, const struct source_gid *alt_source)
{
	const struct ibv_ah_attr *path = mask & IBV_QP_AV ? &attr->ah_attr : NULL;
	const struct ibv_ah_attr *alt = mask & IBV_QP_ALT_PATH ? &attr->alt_ah_attr : NULL;

	path_as_text(&d->text, path, source);
	path_as_text(&d->alt_text, alt, alt_source);
#define VALUE(bit, field, member) .field = OR_ABSENT(mask & (bit), attr->member),
	d->e = (typeof(d->e)){ FOR_EACH_NUMBER(VALUE) PATH_VALUES(, path, source, &d->text),
			       PATH_VALUES(alt_, alt, alt_source, &d->alt_text),
			       .attr_mask = mask };
}

void dump_qp_attr(const struct qp *qp)
{
	static const struct source_gid unknown = { .type = RDMA_ABSENT };
	struct description d;

	describe(&d, &qp->state.attr, qp->state.attr_mask, &qp->state.source, &unknown);
	d.e.dev = qp->e.dev;
	d.e.qp = qp->e.qp;
	d.e.qp_num = qp->e.qp_num;
	d.e.qp_type = qp->e.qp_type;
	d.e.old_state = RDMA_ABSENT;
	rdma_core_verbs_live_qp_attr_fire(&d.e);
}

static void show_in_counters(struct qp_counters *counters, const struct qp *qp)
{
	const struct ibv_ah_attr *path =
		qp->state.attr_mask & IBV_QP_AV ? &qp->state.attr.ah_attr : NULL;

	counters->state = qp->state.attr.qp_state;
	counters->peer_qp_num =
		OR_ABSENT(qp->state.attr_mask & IBV_QP_DEST_QPN, qp->state.attr.dest_qp_num);
	counters->peer_lid = OR_ABSENT(path && path->dlid, path->dlid);
	memset(counters->peer_gid, 0, sizeof(counters->peer_gid));
	if (path && path->is_global)
		memcpy(counters->peer_gid, &path->grh.dgid, sizeof(counters->peer_gid));
}

static void remember(struct qp *qp, const struct ibv_qp_attr *attr, int mask,
		     const struct source_gid *source)
{
	bool reset = (mask & IBV_QP_STATE) && attr->qp_state == IBV_QPS_RESET;

	object_begin_change(&qp->object);
	if (reset) {
		qp->state.attr_mask = 0;
		qp->state.source.type = RDMA_ABSENT;
	}
#define COPY(bit, field, member) \
	qp->state.attr.member = mask & (bit) ? attr->member : qp->state.attr.member;
	FOR_EACH_NUMBER(COPY)
	if (mask & IBV_QP_AV) {
		qp->state.attr.ah_attr = attr->ah_attr;
		qp->state.source = *source;
	}
	if (mask & IBV_QP_ALT_PATH)
		qp->state.attr.alt_ah_attr = attr->alt_ah_attr;
	qp->state.attr_mask |= mask & ~IBV_QP_CUR_STATE;

	if (qp->slot) {
		show_in_counters(&qp->slot->qp, qp);
		if (reset)
			count_reset(&qp->slot->qp);
	}
	object_end_change(&qp->object);
}

int modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct ibv_context *context = ibqp->context;
	struct device *device = device_of(context);
	struct source_gid source =
		path_source(device, context, mask & IBV_QP_AV ? &attr->ah_attr : NULL);
	struct source_gid alt_source =
		path_source(device, context, mask & IBV_QP_ALT_PATH ? &attr->alt_ah_attr : NULL);
	struct qp *qp = qp_of(ibqp);
	struct description d;
	int ret;

	describe(&d, attr, mask, &source, &alt_source);
	d.e.dev = device->name;
	d.e.qp = object_id(ibqp);
	d.e.qp_num = ibqp->qp_num;
	d.e.qp_type = ibqp->qp_type;
	d.e.old_state = ibqp->state;
	ret = TIMED(modify_qp, &d.e, device->real.modify_qp(ibqp, attr, mask));
	if (ret || !qp)
		return ret;

	remember(qp, attr, mask, &source);
	if (__atomic_load_n(&qp->batch, __ATOMIC_RELAXED))
		rewrap_wr_complete(qp, (struct ibv_qp_ex *)ibqp);
	return ret;
}
