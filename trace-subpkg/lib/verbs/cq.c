// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion channels and completion queues. */
#include <libibverbs/trace_create.h>

#include "cq.h"
#include "counters/slots.h"
#include "hooks.h"
#include "memlock.h"

PLAIN_OBJECT(channel, create_comp_channel, live_comp_channel, OBJECT_CHANNEL);

void hook_created_comp_channel(int64_t begun, struct ibv_context *context,
			       struct ibv_comp_channel *channel)
{
	RELEASE_SIGNALS_LATER;
	struct device *device = device_of(context);
	struct rdma_core_verbs_create_comp_channel e;
	KEEP_ERRNO;

	if (!device)
		return;
	e = (typeof(e)){ IN_CONTEXT(device) };
	if (channel) {
		e.channel = object_next_id();
		e.fd = channel->fd;
	}
	DONE(create_comp_channel, &e, begun, rdma_trace_errno_if(!channel));
	if (channel)
		KEEP(channel, device, channel, e.channel, e);
}

int hook_destroy_comp_channel(int (*real)(struct ibv_comp_channel *),
			      struct ibv_comp_channel *channel)
{
	HOLD_SIGNALS;
	struct device *device = device_of(channel->context);

	if (!device)
		return real(channel);
	return DESTROY(destroy_comp_channel, channel, OBJECT_CHANNEL, real(channel),
		       .dev = device->name, .channel = object_id(channel));
}

static void dump_cq(const struct object *object)
{
	rdma_core_verbs_live_cq_fire(&((const struct cq *)object)->e);
}

static void release_cq(struct object *object)
{
	slot_give_back(object->slot);
}

static const struct object_type cq_type = { OBJECT_CQ, sizeof(struct cq), dump_cq, release_cq };

void cq_start_counting(struct object *object)
{
	struct cq *cq = (struct cq *)object;
	struct counters_slot *slot = cq->object.slot || !cq->size ? NULL : slot_take();

	if (!slot)
		return;
	slot->cq.size = cq->size;
	slot_show(slot, SLOT_CQ, cq->e.cq, object->device->name, cq->handle);
	__atomic_store_n(&cq->object.slot, slot, __ATOMIC_RELEASE);
}

bool cq_keep(struct device *device, const void *key, const struct ibv_cq *ibcq,
	     const struct rdma_core_verbs_create_cq *e)
{
	struct cq *cq = object_new(&cq_type, device, e->cq);

	if (!cq)
		return false;
	cq->e = *e;
	cq->handle = ibcq ? ibcq->handle : 0;
	cq->size = ibcq ? ibcq->cqe : 0;
	objects_lock();
	cq_start_counting(&cq->object);
	objects_unlock();
	return object_add(&cq->object, key);
}

/* Returns whether there is a CQ that we know. */
static bool created_cq(struct device *device, int64_t begun, struct rdma_core_verbs_create_cq *e,
		       struct ibv_cq *cq)
{
	KEEP_ERRNO;

	if (cq) {
		e->cq = object_next_id();
		e->actual_cqe = cq->cqe;
	} else if (WANTED(create_cq_failed)) {
		DESCRIBE_MEMLOCK(e);
	}
	DONE(create_cq, e, begun, rdma_trace_errno_if(!cq));
	return cq && cq_keep(device, cq, cq, e);
}

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int comp_vector)
{
	HOLD_SIGNALS;
	struct device *device = device_of(context);
	struct rdma_core_verbs_create_cq e = {
		IN_CONTEXT(device),
		.verb = "ibv_create_cq",
		.cqe = cqe,
		.channel = object_id(channel),
		.comp_vector = comp_vector,
		.wc_flags = RDMA_ABSENT,
		.flags = RDMA_ABSENT,
	};
	int64_t begun = rdma_trace_now();
	struct ibv_cq *cq = device->real.create_cq(context, cqe, channel, comp_vector);

	created_cq(device, begun, &e, cq);
	return cq;
}

void hook_created_cq(int64_t begun, const char *verb, struct ibv_context *context,
		     const struct ibv_cq_init_attr_ex *attr, struct ibv_cq_ex *cq)
{
	RELEASE_SIGNALS_LATER;
	struct device *device = device_of(context);
	struct rdma_core_verbs_create_cq e;

	if (!device || !attr)
		return;
	e = (typeof(e)){
		IN_CONTEXT(device),
		.verb = verb,
		.cqe = attr->cqe,
		.channel = object_id(attr->channel),
		.comp_vector = attr->comp_vector,
		.wc_flags = attr->wc_flags,
		.flags = OR_ABSENT(attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS, attr->flags),
	};
	if (created_cq(device, begun, &e, ibv_cq_ex_to_cq(cq)))
		wrap_extended_poll(cq);
}

static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	int64_t begun = hook_begin();
	struct ibv_cq_init_attr_ex asked;
	struct ibv_cq_ex *cq;

	rdma_trace_copy_cq(&asked, attr);
	cq = device_of(context)->tables.create_cq_ex(context, attr);
	hook_created_cq(begun, "ibv_create_cq_ex", context, &asked, cq);
	return cq;
}

static int resize_cq(struct ibv_cq *ibcq, int cqe)
{
	HOLD_SIGNALS;
	struct device *device = device_of(ibcq->context);
	struct rdma_core_verbs_resize_cq e = { .dev = device->name,
					       .cq = object_id(ibcq),
					       .cqe = cqe };
	struct cq *cq = cq_of(ibcq);
	int64_t begun = rdma_trace_now();
	int ret = device->real.resize_cq(ibcq, cqe);

	e.actual_cqe = ibcq->cqe;
	DONE(resize_cq, &e, begun, error_of(ret));
	if (ret || !cq)
		return ret;

	object_begin_change(&cq->object);
	cq->e.actual_cqe = ibcq->cqe;
	cq->size = ibcq->cqe;
	if (cq->object.slot)
		cq->object.slot->cq.size = cq->size;
	object_end_change(&cq->object);
	return ret;
}

static int modify_cq(struct ibv_cq *cq, struct ibv_modify_cq_attr *attr)
{
	struct device *device = device_of(cq->context);
	bool moderate = attr->attr_mask & IBV_CQ_ATTR_MODERATE;
	struct rdma_core_verbs_modify_cq e = {
		.dev = device->name,
		.cq = object_id(cq),
		.cq_count = OR_ABSENT(moderate, attr->moderate.cq_count),
		.cq_period = OR_ABSENT(moderate, attr->moderate.cq_period),
	};

	return TIMED(modify_cq, &e, device->tables.modify_cq(cq, attr));
}

static int64_t unacked_cq_events(const struct cq *cq, const struct ibv_cq *ibcq)
{
	if (!cq)
		return RDMA_ABSENT;
	return (int32_t)(__atomic_load_n(&cq->events, __ATOMIC_RELAXED) -
			 __atomic_load_n(&ibcq->comp_events_completed, __ATOMIC_RELAXED));
}

static int destroy_cq(struct ibv_cq *ibcq)
{
	struct device *device = device_of(ibcq->context);
	const struct cq *cq = cq_of(ibcq);
	int64_t async =
		unacked_async_events((const struct object *)cq, &ibcq->async_events_completed);
	int64_t events = unacked_cq_events(cq, ibcq);
	HOLD_SIGNALS_UNLESS(async || events);

	FIRE(destroy_cq_enter, device->name, object_id(ibcq), async, events);
	return DESTROY(destroy_cq, ibcq, OBJECT_CQ, device->real.destroy_cq(ibcq),
		       .dev = device->name, .cq = object_id(ibcq));
}

void wrap_cq(struct verbs_context *context, struct rdma_trace_control *ours)
{
	context->create_cq_ex = create_cq_ex;
	context->modify_cq = modify_cq;
	ours->create_cq = create_cq;
	ours->resize_cq = resize_cq;
	ours->destroy_cq = destroy_cq;
}
