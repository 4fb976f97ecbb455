// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Completion events and asynchronous errors: who is armed, who sleeps, and what failed. */
#include "notify.h"

static void note_error(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_get_async_event *e = VERBS(event, get_async_event);
	struct device *device = model_object(model, e->context, OBJECT_DEVICE);
	struct object *object = object_with_id(model, e->object) ?: AS(object, device);

	if (e->event_type != IBV_EVENT_PORT_ERR) {
		if (object)
			event_keep_first(&object->error, event);
	} else if (device && !device_port_error(device, e->port_num)) {
		g_ptr_array_add(device->port_errors, (void *)event_keep(event));
	}
}

void notify_note_read(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_get_async_event *e = VERBS(event, get_async_event);
	struct device *device = model_object(model, e->context, OBJECT_DEVICE);

	if (!device)
		return;
	event_replace(&device->last_read, event);
	if (e->event_type != IBV_EVENT_PORT_ERR && e->event_type != IBV_EVENT_PORT_ACTIVE)
		return;
	g_ptr_array_remove(device->port_changes, (void *)device_port_change(device, e->port_num));
	g_ptr_array_add(device->port_changes, (void *)event_keep(event));
}

const struct event *device_port_change(const struct device *device, int64_t port)
{
	for (guint i = 0; device && i < device->port_changes->len; i++)
		if (NUMBER(AS(event, device->port_changes->pdata[i]), port_num) == port)
			return device->port_changes->pdata[i];
	return NULL;
}

static void note_sleep(struct model *model, const struct event *event)
{
	struct channel *channel =
		object_named(model, event, NUMBER(event, channel), OBJECT_CHANNEL);
	bool failed = event_is(event, EV(get_cq_event_failed));

	if (!channel)
		return;
	event_replace(&channel->interrupted, failed ? event : NULL);
	if (!failed)
		event_replace(&channel->sleep, event_is(event, EV(get_cq_event)) ? NULL : event);
}

static void note_arming(struct model *model, const struct event *event)
{
	struct cq *cq = object_named(model, event, NUMBER(event, cq), OBJECT_CQ);
	bool fired = event_is(event, EV(get_cq_event));

	if (!cq)
		return;
	cq->object.process->has_armed = true;
	event_replace(&cq->armed, fired ? NULL : event);
	if (fired)
		event_replace(&cq->last_event, event);
}

void notify_feed(struct model *model, const struct event *event)
{
	switch (event->type->id) {
	case EV(req_notify_cq):
		note_arming(model, event);
		break;
	case EV(get_cq_event):
		note_arming(model, event);
		note_sleep(model, event);
		break;
	case EV(get_cq_event_enter):
	case EV(get_cq_event_failed):
		note_sleep(model, event);
		break;
	case EV(async_error):
		note_error(model, event);
		notify_note_read(model, event);
		break;
	case EV(get_async_event):
		notify_note_read(model, event);
		break;
	default:
		break;
	}
}
