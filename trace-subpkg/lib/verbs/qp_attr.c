// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A queue pair's attributes: changing them, and dumping them. */
#include <trace-subpkg/abi/lid.h>

#include "counters/count.h"
#include "direct/errors.h"
#include "qp.h"

void dump_qp_attr(const struct qp *qp)
{
	struct qp_description d;

	describe_qp_state(&d, &qp->e, &qp->state);
	rdma_core_verbs_live_qp_attr_fire(&d.e);
}

void show_in_counters(struct qp_counters *counters, const struct qp *qp)
{
	const struct ibv_ah_attr *path =
		qp->state.attr_mask & IBV_QP_AV ? &qp->state.attr.ah_attr : NULL;

	counters->state = qp->state.attr.qp_state;
	counters->peer_qp_num =
		OR_ABSENT(qp->state.attr_mask & IBV_QP_DEST_QPN, qp->state.attr.dest_qp_num);
	counters->peer_lid = OR_ABSENT(path, peer_lid(path->dlid, qp->state.source.type));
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

	if (qp->object.slot) {
		show_in_counters(&qp->object.slot->qp, qp);
		if (reset)
			count_reset(&qp->object.slot->qp);
	}
	object_end_change(&qp->object);
}

/* To ask the kernel takes longer than all the rest, so that is for a recording only. */
static struct source_gid source_of(const struct ibv_qp *ibqp, const struct ibv_ah_attr *path)
{
	const struct device *device = device_of(ibqp->context);
	struct source_gid source = { .type = RDMA_ABSENT };

	if (path && !WANTED(modify_qp))
		source = path_known_source(device, path);
	return source.type == RDMA_ABSENT ? path_source(device, ibqp->context, path) : source;
}

static __attribute__((noinline)) void fire_modified(struct ibv_qp *ibqp,
						    const struct ibv_qp_attr *attr, int mask,
						    const struct source_gid *source, int old_state,
						    int64_t begun, int error)
{
	struct source_gid alt = source_of(ibqp, mask & IBV_QP_ALT_PATH ? &attr->alt_ah_attr : NULL);
	struct qp_description d;
	KEEP_ERRNO;

	describe_qp_attr(&d, attr, mask, source, &alt);
	d.e.dev = device_of(ibqp->context)->name;
	d.e.qp = object_id(ibqp);
	d.e.qp_num = ibqp->qp_num;
	d.e.qp_type = ibqp->qp_type;
	d.e.old_state = old_state;
	DONE(modify_qp, &d.e, begun, error);
}

int modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct source_gid source = source_of(ibqp, mask & IBV_QP_AV ? &attr->ah_attr : NULL);
	const struct device *device = device_of(ibqp->context);
	struct qp *qp = qp_of(ibqp);
	int old_state = ibqp->state;
	int64_t begun = BEGUN(modify_qp);
	int ret = device->real.modify_qp(ibqp, attr, mask);

	if (!ret)
		direct_note_change(qp, attr, mask);
	if (ret ? WANTED(modify_qp_failed) : WANTED(modify_qp))
		fire_modified(ibqp, attr, mask, &source, old_state, begun, error_of(ret));
	if (ret || !qp)
		return ret;

	remember(qp, attr, mask, &source);
	if (__atomic_load_n(&qp->batch, __ATOMIC_RELAXED))
		rewrap_wr_complete(qp, (struct ibv_qp_ex *)ibqp);
	return ret;
}

void qp_modified(struct qp *qp, const struct ibv_qp_attr *attr, int mask, int64_t begun)
{
	struct source_gid source = { .type = RDMA_ABSENT }, none = source;
	struct qp_description d;

	direct_note_change(qp, attr, mask);
	if (mask & IBV_QP_AV)
		source = path_known_source(qp->object.device, &attr->ah_attr);
	if (WANTED(modify_qp)) {
		describe_qp_attr(&d, attr, mask, &source, &none);
		describe_qp_name(&d, &qp->e, qp->state.attr.qp_state);
		DONE(modify_qp, &d.e, begun, 0);
	}
	remember(qp, attr, mask, &source);
}
