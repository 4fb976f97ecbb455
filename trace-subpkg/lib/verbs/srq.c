// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Shared receive queues. */
#include "srq.h"
#include "memlock.h"

PLAIN_OBJECT(srq, create_srq, live_srq, OBJECT_SRQ);

void srq_keep(struct device *device, const void *key, const struct rdma_core_verbs_create_srq *e)
{
	KEEP(srq, device, key, e->srq, *e);
}

int64_t srq_max_sge(const struct ibv_srq *ibsrq)
{
	const struct srq *srq = object_find(ibsrq, OBJECT_SRQ);

	return OR_ABSENT(srq, srq->e.max_sge);
}

/* Providers write sizes back into attr even when they fail, so asked is a copy from before. */
static struct ibv_srq *created_srq(struct device *device, int64_t begun, const char *verb,
				   const struct ibv_srq_init_attr_ex *attr,
				   struct ibv_srq_attr asked, struct ibv_srq *srq)
{
	uint32_t mask = attr->comp_mask;
	struct rdma_core_verbs_create_srq e = {
		IN_CONTEXT(device),
		.verb = verb,
		.pd = ID_IF(mask & IBV_SRQ_INIT_ATTR_PD, attr->pd),
		.srq_type = mask & IBV_SRQ_INIT_ATTR_TYPE ? attr->srq_type : IBV_SRQT_BASIC,
		.max_wr = srq ? attr->attr.max_wr : asked.max_wr,
		.max_sge = srq ? attr->attr.max_sge : asked.max_sge,
		.xrcd = ID_IF(mask & IBV_SRQ_INIT_ATTR_XRCD, attr->xrcd),
		.cq = ID_IF(mask & IBV_SRQ_INIT_ATTR_CQ, attr->cq),
	};
	int why = rdma_trace_errno_if(!srq);
	uint32_t number;
	KEEP_ERRNO;

	if (srq) {
		e.srq = object_next_id();
		e.srq_num = OR_ABSENT(e.srq_type == IBV_SRQT_XRC &&
					      !device->tables.get_srq_num(srq, &number),
				      number);
	} else if (WANTED(create_srq_failed)) {
		DESCRIBE_MEMLOCK(&e);
	}
	DONE(create_srq, &e, begun, why);
	if (srq)
		srq_keep(device, srq, &e);
	return srq;
}

static struct ibv_srq *create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(pd->context);
	struct ibv_srq_attr asked = attr->attr;
	int64_t begun = rdma_trace_now();
	struct ibv_srq *srq = device->real.create_srq(pd, attr);
	struct ibv_srq_init_attr_ex extended = {
		.attr = attr->attr,
		.comp_mask = IBV_SRQ_INIT_ATTR_PD,
		.pd = pd,
	};

	return created_srq(device, begun, "ibv_create_srq", &extended, asked, srq);
}

static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *attr)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	struct ibv_srq_attr asked = attr->attr;
	int64_t begun = rdma_trace_now();

	return created_srq(device, begun, "ibv_create_srq_ex", attr, asked,
			   device->tables.create_srq_ex(context, attr));
}

static int modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask)
{
	HOLD_SIGNALS;
	struct device *device = device_of(ibsrq->context);
	struct srq *srq = object_find(ibsrq, OBJECT_SRQ);
	struct rdma_core_verbs_modify_srq e = {
		.dev = device->name,
		.srq = object_id(ibsrq),
		.max_wr = OR_ABSENT(mask & IBV_SRQ_MAX_WR, attr->max_wr),
		.srq_limit = OR_ABSENT(mask & IBV_SRQ_LIMIT, attr->srq_limit),
	};
	int ret = TIMED(modify_srq, &e, device->real.modify_srq(ibsrq, attr, mask));

	if (!ret && srq && (mask & IBV_SRQ_MAX_WR)) {
		object_begin_change(&srq->object);
		srq->e.max_wr = attr->max_wr;
		object_end_change(&srq->object);
	}
	return ret;
}

static int destroy_srq(struct ibv_srq *srq)
{
	struct device *device = device_of(srq->context);
	int64_t unacked =
		unacked_async_events(object_find(srq, OBJECT_SRQ), &srq->events_completed);
	HOLD_SIGNALS_UNLESS(unacked);

	FIRE(destroy_srq_enter, device->name, object_id(srq), unacked);
	return DESTROY(destroy_srq, srq, OBJECT_SRQ, device->real.destroy_srq(srq),
		       .dev = device->name, .srq = object_id(srq));
}

void wrap_srq(struct verbs_context *context, struct rdma_trace_control *ours)
{
	context->create_srq_ex = create_srq_ex;
	ours->create_srq = create_srq;
	ours->modify_srq = modify_srq;
	ours->destroy_srq = destroy_srq;
}
