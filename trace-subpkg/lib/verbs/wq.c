// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Work queues. */
#include <libibverbs/trace_create.h>

#include "wq.h"
#include "hooks.h"
#include "memlock.h"

static void dump_wq(const struct object *object)
{
	rdma_core_verbs_live_wq_fire(&((const struct wq *)object)->e);
}

static const struct object_type wq_type = { OBJECT_WQ, sizeof(struct wq), dump_wq, NULL };

void hook_created_wq(int64_t begun, const char *verb, struct ibv_context *context,
		     const struct ibv_wq_init_attr *attr, struct ibv_wq *wq)
{
	RELEASE_SIGNALS_LATER;
	struct device *device = device_of(context);
	struct rdma_core_verbs_create_wq e;
	KEEP_ERRNO;

	if (!device || !attr)
		return;
	e = (typeof(e)){
		IN_CONTEXT(device),
		.verb = verb,
		.pd = object_id(attr->pd),
		.cq = object_id(attr->cq),
		.max_wr = attr->max_wr,
		.max_sge = attr->max_sge,
		.create_flags =
			OR_ABSENT(attr->comp_mask & IBV_WQ_INIT_ATTR_FLAGS, attr->create_flags),
	};
	if (wq) {
		e.wq = object_next_id();
		e.wq_num = wq->wq_num;
	} else if (WANTED(create_wq_failed)) {
		DESCRIBE_MEMLOCK(&e);
	}
	DONE(create_wq, &e, begun, rdma_trace_errno_if(!wq));
	if (!wq)
		return;
	KEEP(wq, device, wq, e.wq, e);
	if (wq_of(wq))
		wrap_wq_post(wq_of(wq), wq);
}

static struct ibv_wq *create_wq(struct ibv_context *context, struct ibv_wq_init_attr *attr)
{
	int64_t begun = hook_begin();
	struct ibv_wq_init_attr asked;
	struct ibv_wq *wq;

	rdma_trace_copy_wq(&asked, attr);
	wq = device_of(context)->tables.create_wq(context, attr);
	hook_created_wq(begun, "ibv_create_wq", context, wq ? attr : &asked, wq);
	return wq;
}

static int modify_wq(struct ibv_wq *wq, struct ibv_wq_attr *attr)
{
	struct device *device = device_of(wq->context);
	bool flags = attr->attr_mask & IBV_WQ_ATTR_FLAGS;
	struct rdma_core_verbs_modify_wq e = {
		.dev = device->name,
		.wq = object_id(wq),
		.wq_state = OR_ABSENT(attr->attr_mask & IBV_WQ_ATTR_STATE, attr->wq_state),
		.flags = OR_ABSENT(flags, attr->flags),
		.flags_mask = OR_ABSENT(flags, attr->flags_mask),
	};

	return TIMED(modify_wq, &e, device->tables.modify_wq(wq, attr));
}

static int destroy_wq(struct ibv_wq *wq)
{
	struct device *device = device_of(wq->context);
	int64_t unacked = unacked_async_events(object_find(wq, OBJECT_WQ), &wq->events_completed);
	HOLD_SIGNALS_UNLESS(unacked);

	FIRE(destroy_wq_enter, device->name, object_id(wq), unacked);
	return DESTROY(destroy_wq, wq, OBJECT_WQ, device->tables.destroy_wq(wq),
		       .dev = device->name, .wq = object_id(wq));
}

void wrap_wq(struct verbs_context *context)
{
	context->create_wq = create_wq;
	context->modify_wq = modify_wq;
	context->destroy_wq = destroy_wq;
}
