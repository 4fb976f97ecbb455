// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion events and asynchronous events. */
#include "cq.h"
#include "hooks.h"

typedef int req_notify_fn(struct ibv_cq *cq, int solicited_only);

static __attribute__((noinline)) int traced_req_notify_cq(struct ibv_cq *cq, int solicited_only,
							  req_notify_fn *real)
{
	int64_t id = object_id(cq);
	int ret = real(cq, solicited_only);

	if (ret)
		FIRE(req_notify_cq_failed, id, solicited_only, error_of(ret));
	else
		FIRE(req_notify_cq, id, solicited_only);
	return ret;
}

DATA_PATH(int, req_notify_cq, IDLE(req_notify_cq), real_ops(cq->context)->req_notify_cq,
	  (struct ibv_cq * cq, int solicited_only), cq, solicited_only);

void wrap_notify(struct verbs_context *context)
{
	WRAP_DATA_PATH(context->context.ops.req_notify_cq, req_notify_cq);
}

int hook_get_cq_event(int (*real)(struct ibv_comp_channel *, struct ibv_cq **, void **),
		      struct ibv_comp_channel *channel, struct ibv_cq **ibcq, void **cq_context)
{
	int64_t id = object_id(channel);
	struct cq *cq;
	int ret;

	if (WANTED(get_cq_event_enter) && rdma_trace_fd_blocks(channel->fd))
		FIRE(get_cq_event_enter, id);

	ret = real(channel, ibcq, cq_context);
	if (ret) {
		if (errno != EAGAIN)
			FIRE(get_cq_event_failed, id, rdma_trace_errno_if(true));
		return ret;
	}
	cq = cq_of(*ibcq);
	if (cq) {
		__atomic_fetch_add(&cq->events, 1, __ATOMIC_RELAXED);
		FIRE(get_cq_event, id, cq->object.id);
	}
	return ret;
}

void hook_acking_cq_events(struct ibv_cq *cq, unsigned int nevents)
{
	FIRE(ack_cq_events, object_id(cq), nevents);
}

static bool is_error(enum ibv_event_type type)
{
	switch (type) {
	case IBV_EVENT_CQ_ERR:
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
	case IBV_EVENT_PATH_MIG_ERR:
	case IBV_EVENT_DEVICE_FATAL:
	case IBV_EVENT_PORT_ERR:
	case IBV_EVENT_SRQ_ERR:
	case IBV_EVENT_WQ_FATAL:
		return true;
	default:
		return false;
	}
}

/* Returns the object that the event is about, if there is one that we know. */
static struct object *describe(struct rdma_core_verbs_get_async_event *e,
			       const struct ibv_async_event *event)
{
	struct object *object = NULL;
	const void *key = NULL;

	*e = (typeof(*e)){ .dev = "",
			   .context = RDMA_ABSENT,
			   .event_type = event->event_type,
			   .qp_num = RDMA_ABSENT,
			   .port_num = RDMA_ABSENT };

	switch (event->event_type) {
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
	case IBV_EVENT_COMM_EST:
	case IBV_EVENT_SQ_DRAINED:
	case IBV_EVENT_PATH_MIG:
	case IBV_EVENT_PATH_MIG_ERR:
	case IBV_EVENT_QP_LAST_WQE_REACHED:
		key = event->element.qp;
		e->qp_num = OR_ABSENT(object_id(key) > 0, event->element.qp->qp_num);
		break;
	case IBV_EVENT_CQ_ERR:
		key = event->element.cq;
		break;
	case IBV_EVENT_SRQ_ERR:
	case IBV_EVENT_SRQ_LIMIT_REACHED:
		key = event->element.srq;
		break;
	case IBV_EVENT_WQ_FATAL:
		key = event->element.wq;
		break;
	case IBV_EVENT_DEVICE_FATAL:
		break;
	default:
		e->port_num = OR_ABSENT(event->element.port_num, event->element.port_num);
		break;
	}

	e->object = object_id(key);
	if (key)
		object = object_at(key);
	if (object && object->device) {
		e->dev = object->device->name;
		e->context = object->device->object.id;
	}
	return object;
}

int hook_get_async_event(int (*real)(struct ibv_context *, struct ibv_async_event *),
			 struct ibv_context *context, struct ibv_async_event *event)
{
	const struct device *device = device_of(context);
	struct rdma_core_verbs_get_async_event e;
	char dev[IBV_SYSFS_NAME_MAX];
	struct object *object;
	int64_t id;
	int ret;

	if (!device)
		return real(context, event);

	/* Programs close a device while another thread still waits on it. */
	memcpy(dev, device->name, sizeof(dev));
	id = device->object.id;
	if (WANTED(get_async_event_enter) && rdma_trace_fd_blocks(context->async_fd))
		FIRE(get_async_event_enter, dev, id);

	ret = real(context, event);
	if (ret) {
		if (errno != EAGAIN)
			FIRE(get_async_event_failed, dev, id, rdma_trace_errno_if(true));
		return ret;
	}

	object = describe(&e, event);
	e.dev = dev;
	e.context = id;
	if (object)
		__atomic_fetch_add(&object->async_events, 1, __ATOMIC_RELAXED);
	if (is_error(event->event_type))
		rdma_core_verbs_async_error_fire(&e);
	else
		rdma_core_verbs_get_async_event_fire(&e);
	return ret;
}

void hook_acking_async_event(const struct ibv_async_event *event)
{
	struct rdma_core_verbs_get_async_event e;

	if (!WANTED(ack_async_event))
		return;
	describe(&e, event);
	rdma_core_verbs_ack_async_event_fire(&e);
}
