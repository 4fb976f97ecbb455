// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory windows. */
#include "mw.h"
#include "counters/count.h"
#include "qp.h"

struct mw {
	struct object object;
	struct rdma_core_verbs_alloc_mw e;
	struct mw_state state;
};

static void dump_mw(const struct object *object)
{
	const struct mw *mw = (const struct mw *)object;

	rdma_core_verbs_live_mw_fire(&mw->e);
	if (mw->state.binding.dev)
		rdma_core_verbs_live_mw_binding_fire(&mw->state.binding);
}

static const struct object_type mw_type = { OBJECT_MW, sizeof(struct mw), dump_mw, NULL };

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	HOLD_SIGNALS;
	struct device *device = device_of(pd->context);
	struct rdma_core_verbs_alloc_mw e = { .dev = device->name,
					      .pd = object_id(pd),
					      .type = type };
	int64_t begun = rdma_trace_now();
	struct ibv_mw *mw = device->tables.context.ops.alloc_mw(pd, type);
	KEEP_ERRNO;

	if (mw) {
		e.mw = object_next_id();
		e.rkey = mw->rkey;
	}
	DONE(alloc_mw, &e, begun, rdma_trace_errno_if(!mw));
	if (mw)
		KEEP(mw, device, mw, e.mw, e);
	return mw;
}

void describe_binding(struct rdma_core_verbs_bind_mw *e, const struct ibv_qp *qp,
		      const struct ibv_mw *mw, uint64_t wr_id, unsigned int send_flags,
		      const struct ibv_mw_bind_info *info)
{
	const struct device *device = device_of(qp->context);

	*e = (typeof(*e)){
		.dev = device ? device->name : "",
		.mw = object_id(mw),
		.qp = object_id(qp),
		.qp_num = qp->qp_num,
		.wr_id = wr_id,
		.send_flags = send_flags,
		.mr = object_id(info->mr),
		.addr = info->addr,
		.length = info->length,
		.access = info->mw_access_flags,
		.duration_ns = RDMA_ABSENT,
	};
}

static void count_binding(struct qp_counters *counters, unsigned int send_flags, int sign)
{
	if (counters)
		count_send(counters, count_lane(&counters->send_owner), IBV_WR_BIND_MW, send_flags,
			   0, sign);
}

static int bind_mw(struct ibv_qp *qp, struct ibv_mw *ibmw, struct ibv_mw_bind *bind)
{
	struct qp_counters *counters = counters_of(qp_of(qp));
	struct mw *mw = object_find(ibmw, OBJECT_MW);
	struct rdma_core_verbs_bind_mw e;
	int64_t begun;
	int ret;

	describe_binding(&e, qp, ibmw, bind->wr_id, bind->send_flags, &bind->bind_info);
	count_binding(counters, e.send_flags, 1);
	begun = rdma_trace_now();
	ret = real_ops(ibmw->context)->bind_mw(qp, ibmw, bind);
	e.rkey = ibmw->rkey;
	DONE(bind_mw, &e, begun, error_of(ret));
	if (ret) {
		count_binding(counters, e.send_flags, -1);
	} else if (mw) {
		object_begin_change(&mw->object);
		mw->state.binding = e;
		object_end_change(&mw->object);
	}
	return ret;
}

static int dealloc_mw(struct ibv_mw *mw)
{
	HOLD_SIGNALS;
	struct device *device = device_of(mw->context);

	return DESTROY(dealloc_mw, mw, OBJECT_MW, device->tables.context.ops.dealloc_mw(mw),
		       .dev = device->name, .mw = object_id(mw));
}

void wrap_mw(struct verbs_context *context)
{
	context->context.ops.alloc_mw = alloc_mw;
	context->context.ops.bind_mw = bind_mw;
	context->context.ops.dealloc_mw = dealloc_mw;
}
