// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The table of objects, and finding the object or the process that an event is about. */
#include "pids.h"
#include "tables.h"

const struct object_class object_classes[OBJECT_KINDS] = {
	[OBJECT_DEVICE] = { NUMBER_FIELD(context), "device", "open device", sizeof(struct device) },
	[OBJECT_PD] = { NUMBER_FIELD(pd), "pd", "protection domain", sizeof(struct object) },
	[OBJECT_MR] = { NUMBER_FIELD(mr), "mr", "memory region", sizeof(struct memory) },
	[OBJECT_MW] = { NUMBER_FIELD(mw), "mw", "memory window", sizeof(struct memory) },
	[OBJECT_CHANNEL] = { NUMBER_FIELD(channel), "comp_channel", "completion channel",
			     sizeof(struct channel) },
	[OBJECT_CQ] = { NUMBER_FIELD(cq), "cq", "completion queue", sizeof(struct cq) },
	[OBJECT_XRCD] = { NUMBER_FIELD(xrcd), "xrcd", "XRC domain", sizeof(struct object) },
	[OBJECT_SRQ] = { NUMBER_FIELD(srq), "srq", "shared receive queue",
			 sizeof(struct shared_queue) },
	[OBJECT_WQ] = { NUMBER_FIELD(wq), "wq", "work queue", sizeof(struct shared_queue) },
	[OBJECT_QP] = { NUMBER_FIELD(qp), "qp", "QP", sizeof(struct qp) },
	[OBJECT_AH] = { NUMBER_FIELD(ah), "ah", "address handle", sizeof(struct object) },
	[OBJECT_FLOW] = { NUMBER_FIELD(flow), "flow", "flow", sizeof(struct object) },
};

struct object *object_with_id(const struct model *model, int64_t id)
{
	return id > 0 ? g_hash_table_lookup(model->objects, &id) : NULL;
}

void *model_object(const struct model *model, int64_t id, enum object_kind kind)
{
	struct object *object = object_with_id(model, id);

	return object && object->kind == kind ? object : NULL;
}

static int by_id(const void *a, const void *b)
{
	int64_t x = (*(struct object *const *)a)->id, y = (*(struct object *const *)b)->id;

	return (x > y) - (x < y);
}

GPtrArray *model_objects(const struct model *model)
{
	GPtrArray *objects = g_ptr_array_new();
	GHashTableIter iterator;
	void *object;

	g_hash_table_iter_init(&iterator, model->objects);
	while (g_hash_table_iter_next(&iterator, NULL, &object))
		g_ptr_array_add(objects, object);
	g_ptr_array_sort(objects, by_id);
	return objects;
}

struct device *object_device(const struct model *model, const struct object *object)
{
	/* The bound is for a damaged trace, in which parents may form a loop. */
	for (int depth = 0; object && depth < OBJECT_KINDS; depth++) {
		if (object->kind == OBJECT_DEVICE)
			return AS(device, object);
		object = object_with_id(model, object->parent);
	}
	return NULL;
}

const struct event *device_opening(const struct model *model, const struct object *object)
{
	const struct device *device = object_device(model, object);

	return device ? device->object.made : NULL;
}

const struct event *object_end(const struct model *model, const struct object *object)
{
	const struct device *device = object->freed ? NULL : object_device(model, object);

	return device ? device->object.freed : object->freed;
}

struct object *event_subject(const struct model *model, const struct event *event)
{
	for (const struct field *field = event->type->fields; field->name; field++) {
		struct object *object = field->kind == FIELD_ID ?
						object_with_id(model, field_number(event, field)) :
						NULL;

		if (object)
			return object;
	}
	return NULL;
}

struct process *event_process(struct model *model, const struct event *event)
{
	const struct object *subject;

	if (event_is(event, EV(open_device)) || event_is(event, EV(live_device)))
		return process_with_device(model, event, event_subject(model, event));
	if (event->type->pid)
		return process_with_pid(model, event, field_number(event, event->type->pid));
	subject = event_subject(model, event);
	if (subject && subject->process->pid != RDMA_ABSENT)
		return subject->process;
	return process_with_pid(model, event, event->pid);
}

const struct event *device_port(const struct device *device, int64_t port, int64_t gid_index)
{
	for (guint i = 0; device && i < device->ports->len; i++) {
		const struct event *event = device->ports->pdata[i];

		if (NUMBER(event, port_num) == port &&
		    NUMBER(event, gid_index) == MAX(gid_index, RDMA_ABSENT))
			return event;
	}
	return NULL;
}

const struct event *device_port_error(const struct device *device, int64_t port)
{
	for (guint i = 0; device && i < device->port_errors->len; i++)
		if (NUMBER(device->port_errors->pdata[i], port_num) == port)
			return device->port_errors->pdata[i];
	return NULL;
}

struct object *object_add(struct model *model, const struct event *event, int64_t id,
			  enum object_kind kind)
{
	struct object *object = g_malloc0(object_classes[kind].size);

	object->id = id;
	object->kind = kind;
	object->source = event->source;
	object->process = event_process(model, event);
	g_hash_table_insert(model->objects, &object->id, object);
	if (kind == OBJECT_DEVICE) {
		AS(device, object)->ports = event_array_new();
		AS(device, object)->port_errors = event_array_new();
		AS(device, object)->port_changes = event_array_new();
	}
	if (kind == OBJECT_SRQ || kind == OBJECT_WQ)
		AS(shared_queue, object)->queue = (struct queue){ .owner = object,
								  .direction = RECV,
								  .unordered = kind == OBJECT_SRQ };
	return object;
}

void *object_named(struct model *model, const struct event *event, int64_t id,
		   enum object_kind kind)
{
	struct object *object = object_with_id(model, id);

	if (object)
		return object->kind == kind ? object : NULL;
	return id > 0 ? object_add(model, event, id, kind) : NULL;
}
