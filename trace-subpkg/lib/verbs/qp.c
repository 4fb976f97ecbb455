// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Creating and destroying queue pairs. */
#include <stdlib.h>

#include <libibverbs/trace_create.h>

#include "batch.h"
#include "counters/count.h"
#include "counters/slots.h"
#include "cq.h"
#include "direct/errors.h"
#include "hooks.h"
#include "memlock.h"
#include "qp.h"

static void dump_qp(const struct object *object)
{
	const struct qp *qp = (const struct qp *)object;
	const struct group *group;

	rdma_core_verbs_live_qp_fire(&qp->e);
	dump_qp_attr(qp);
	for (group = qp->state.groups; group; group = group->next)
		rdma_core_verbs_live_mcast_fire(&group->e);
}

static void release_qp(struct object *object)
{
	struct qp *qp = (struct qp *)object;

	while (qp->state.groups) {
		struct group *group = qp->state.groups;

		qp->state.groups = group->next;
		free(group);
	}
	batch_free(qp->batch);
	slot_give_back(qp->object.slot);
}

static const struct object_type qp_type = { OBJECT_QP, sizeof(struct qp), dump_qp, release_qp };

/* With the objects locked. */
static void list_by_number(const struct qp *qp)
{
	bool datagrams = qp->e.qp_type == IBV_QPT_UD || qp->e.qp_type == IBV_QPT_DRIVER;
	uintptr_t value = (uintptr_t)qp->object.slot | (datagrams ? QP_TAKES_DATAGRAMS : 0);

	if (value && !map_put(&qp->object.device->qps, (uintptr_t)qp->e.qp_num + 1, value))
		fire_untraced("object");
}

/* With the objects locked. */
static void count_on_cq(struct counters_slot *slot, const struct ibv_cq *ibcq)
{
	struct cq *cq = ibcq ? cq_of(ibcq) : NULL;

	if (!cq || cq->e.wc_flags & IBV_WC_EX_WITH_QP_NUM || cq->only_qp == slot)
		return;
	if (cq->only_qp) {
		cq->only_qp->qp.unattributed = 1;
		cq->has_many_qps = true;
	}
	slot->qp.unattributed |= cq->has_many_qps;
	__atomic_store_n(&cq->only_qp, cq->has_many_qps ? NULL : slot, __ATOMIC_RELAXED);
}

/* With the objects locked. */
static void list_qp(struct qp *qp)
{
	list_by_number(qp);
	if (qp->object.slot) {
		count_on_cq(qp->object.slot, qp->send_cq);
		count_on_cq(qp->object.slot, qp->recv_cq);
	}
	qp->listed = true;
}

/* With the objects locked. */
static void take_slot(struct qp *qp)
{
	struct counters_slot *slot = slot_take();

	if (!slot)
		return;
	slot->qp.qp_type = qp->e.qp_type;
	slot->qp.has_srq = !!qp->e.srq;
	slot->qp.sq_sig_all = qp->e.sq_sig_all == 1;
	show_in_counters(&slot->qp, qp);
	slot_show(slot, SLOT_QP, qp->e.qp, qp->e.dev, qp->e.qp_num);
	__atomic_store_n(&qp->object.slot, slot, __ATOMIC_RELEASE);
}

void qp_start_counting(struct object *object)
{
	struct qp *qp = (struct qp *)object;

	if (!qp->listed)
		return;
	if (qp->object.slot) {
		/* Completions went uncounted since the last tool left. */
		count_abandoned(&qp->object.slot->qp);
	} else {
		take_slot(qp);
		list_qp(qp);
	}
	if (qp->object.slot)
		__atomic_store_n(&qp->object.slot->qp.is_late, 1, __ATOMIC_RELAXED);
}

struct qp *qp_keep(struct device *device, const void *key,
		   const struct rdma_core_verbs_create_qp *e)
{
	struct qp *qp = object_new(&qp_type, device, e->qp);

	if (!qp)
		return NULL;
	qp->e = *e;
	qp->state.source.type = RDMA_ABSENT;
	return object_add(&qp->object, key) ? qp : NULL;
}

static void keep_qp(struct device *device, struct ibv_qp *ibqp,
		    const struct rdma_core_verbs_create_qp *e,
		    const struct ibv_qp_init_attr_ex *attr)
{
	struct qp *qp = qp_keep(device, ibqp, e);

	if (!qp)
		return;
	objects_lock();
	qp->send_cq = attr ? attr->send_cq : NULL;
	qp->recv_cq = attr ? attr->recv_cq : NULL;
	take_slot(qp);
	list_qp(qp);
	if (e->send_ops_flags != RDMA_ABSENT && device->shim.qp_to_qp_ex(ibqp))
		wrap_wr(qp, device->shim.qp_to_qp_ex(ibqp));
	objects_unlock();
}

/* attr is NULL for a QP that was opened. */
static void created_qp(struct device *device, int64_t begun, struct rdma_core_verbs_create_qp *e,
		       const struct ibv_qp_init_attr_ex *attr, struct ibv_qp *qp)
{
	KEEP_ERRNO;

	e->max_send_wr = OR_ABSENT(attr, attr->cap.max_send_wr);
	e->max_recv_wr = OR_ABSENT(attr, attr->cap.max_recv_wr);
	e->max_send_sge = OR_ABSENT(attr, attr->cap.max_send_sge);
	e->max_recv_sge = OR_ABSENT(attr, attr->cap.max_recv_sge);
	e->max_inline_data = OR_ABSENT(attr, attr->cap.max_inline_data);
	e->sq_sig_all = OR_ABSENT(attr, !!attr->sq_sig_all);
	e->create_flags = OR_ABSENT(attr && attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS,
				    attr->create_flags);
	e->send_ops_flags = OR_ABSENT(attr && attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
				      attr->send_ops_flags);
	if (qp) {
		e->qp = object_next_id();
		e->qp_num = qp->qp_num;
	} else if (WANTED(create_qp_failed)) {
		DESCRIBE_MEMLOCK(e);
	}
	DONE(create_qp, e, begun, rdma_trace_errno_if(!qp));
	if (qp)
		keep_qp(device, qp, e, attr);
}

void hook_created_qp(int64_t begun, const char *verb, struct ibv_context *context,
		     const struct ibv_qp_init_attr_ex *attr, struct ibv_qp *qp)
{
	RELEASE_SIGNALS_LATER;
	struct device *device = device_of(context);
	struct rdma_core_verbs_create_qp e;

	if (!device || !attr)
		return;
	e = (typeof(e)){
		IN_CONTEXT(device),
		.verb = verb,
		.qp_type = attr->qp_type,
		.pd = ID_IF(attr->comp_mask & IBV_QP_INIT_ATTR_PD, attr->pd),
		.send_cq = object_id(attr->send_cq),
		.recv_cq = object_id(attr->recv_cq),
		.srq = object_id(attr->srq),
		.xrcd = ID_IF(attr->comp_mask & IBV_QP_INIT_ATTR_XRCD, attr->xrcd),
	};
	created_qp(device, begun, &e, attr, qp);
}

void hook_created_plain_qp(int64_t begun, const char *verb, struct ibv_pd *pd,
			   const struct ibv_qp_init_attr *attr, struct ibv_qp *qp)
{
	struct ibv_qp_init_attr_ex extended = {
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.cap = attr->cap,
		.qp_type = attr->qp_type,
		.sq_sig_all = attr->sq_sig_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
	};

	hook_created_qp(begun, verb, pd->context, &extended, qp);
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr asked = *attr;
	int64_t begun = hook_begin();
	struct ibv_qp *qp = device_of(pd->context)->real.create_qp(pd, attr);

	hook_created_plain_qp(begun, "ibv_create_qp", pd, qp ? attr : &asked, qp);
	return qp;
}

static struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr)
{
	int64_t begun = hook_begin();
	struct ibv_qp_init_attr_ex asked;
	struct ibv_qp *qp;

	rdma_trace_copy_qp(&asked, attr);
	qp = device_of(context)->tables.create_qp_ex(context, attr);
	hook_created_qp(begun, "ibv_create_qp_ex", context, qp ? attr : &asked, qp);
	return qp;
}

static struct ibv_qp *open_qp(struct ibv_context *context, struct ibv_qp_open_attr *attr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	struct rdma_core_verbs_create_qp e = {
		IN_CONTEXT(device),
		.verb = "ibv_open_qp",
		.qp_type = OR_ABSENT(attr->comp_mask & IBV_QP_OPEN_ATTR_TYPE, attr->qp_type),
		.xrcd = ID_IF(attr->comp_mask & IBV_QP_OPEN_ATTR_XRCD, attr->xrcd),
	};
	int64_t begun = rdma_trace_now();
	struct ibv_qp *qp = device->tables.open_qp(context, attr);

	created_qp(device, begun, &e, NULL, qp);
	return qp;
}

/* With the objects locked. */
static void leave_cq(const struct counters_slot *slot, const struct ibv_cq *ibcq)
{
	struct cq *cq = ibcq ? cq_of(ibcq) : NULL;

	if (cq && cq->only_qp == slot)
		__atomic_store_n(&cq->only_qp, NULL, __ATOMIC_RELAXED);
}

static int destroy_qp(struct ibv_qp *ibqp)
{
	struct device *device = device_of(ibqp->context);
	struct qp *qp = qp_of(ibqp);
	int64_t unacked = unacked_async_events((struct object *)qp, &ibqp->events_completed);
	HOLD_SIGNALS_UNLESS(unacked);
	int ret;

	direct_check_qp(qp);
	FIRE(destroy_qp_enter, ON_QP(device, ibqp), .unacked_async_events = unacked);

	/* First, because its number may be another QP's as soon as it is free. */
	objects_lock();
	map_remove(&device->qps, (uintptr_t)ibqp->qp_num + 1);
	if (qp) {
		leave_cq(qp->object.slot, qp->send_cq);
		leave_cq(qp->object.slot, qp->recv_cq);
		qp->listed = false;
	}
	objects_unlock();

	ret = DESTROY(destroy_qp, ibqp, OBJECT_QP, device->real.destroy_qp(ibqp),
		      ON_QP(device, ibqp));
	if (ret && qp) {
		KEEP_ERRNO;

		objects_lock();
		list_qp(qp);
		objects_unlock();
	}
	return ret;
}

void wrap_qp(struct verbs_context *context, struct rdma_trace_control *ours)
{
	context->create_qp_ex = create_qp_ex;
	context->open_qp = open_qp;
	ours->create_qp = create_qp;
	ours->modify_qp = modify_qp;
	ours->destroy_qp = destroy_qp;
}
