// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The life cycles of objects. One is made at its first mention, because a state
 * dump may describe it only later, and may do so more than once.
 */
#include "lifecycles.h"
#include "memory.h"
#include "qps.h"
#include "tables.h"

/* A program may register and free millions of regions. */
#define FREED_KEPT 50000

enum step {
	NO_STEP,
	MADE,
	DESTROYING,
	NOT_FREED,
	FREED
};

/* clang-format off */
#define LIFE(kind, create, live, destroy) \
	[EV(create)] = { kind, MADE }, [EV(live)] = { kind, MADE }, \
	[EV(destroy)] = { kind, FREED }, [EV(destroy##_failed)] = { kind, NOT_FREED }

static const struct {
	enum object_kind kind;
	enum step step;
} steps[EVENT_COUNT] = {
	LIFE(OBJECT_DEVICE, open_device, live_device, close_device),
	LIFE(OBJECT_PD, alloc_pd, live_pd, dealloc_pd),
	LIFE(OBJECT_MR, reg_mr, live_mr, dereg_mr),
	LIFE(OBJECT_MW, alloc_mw, live_mw, dealloc_mw),
	LIFE(OBJECT_CHANNEL, create_comp_channel, live_comp_channel, destroy_comp_channel),
	LIFE(OBJECT_CQ, create_cq, live_cq, destroy_cq),
	LIFE(OBJECT_XRCD, open_xrcd, live_xrcd, close_xrcd),
	LIFE(OBJECT_SRQ, create_srq, live_srq, destroy_srq),
	LIFE(OBJECT_WQ, create_wq, live_wq, destroy_wq),
	LIFE(OBJECT_QP, create_qp, live_qp, destroy_qp),
	LIFE(OBJECT_AH, create_ah, live_ah, destroy_ah),
	LIFE(OBJECT_FLOW, create_flow, live_flow, destroy_flow),
	[EV(reg_dmabuf_mr)] = { OBJECT_MR, MADE },
	[EV(destroy_cq_enter)] = { OBJECT_CQ, DESTROYING },
	[EV(destroy_srq_enter)] = { OBJECT_SRQ, DESTROYING },
	[EV(destroy_wq_enter)] = { OBJECT_WQ, DESTROYING },
	[EV(destroy_qp_enter)] = { OBJECT_QP, DESTROYING },
};
/* clang-format on */

static int64_t parent_id(const struct event *event, enum object_kind kind)
{
	int64_t context = NUMBER(event, context);

	if (kind == OBJECT_DEVICE)
		return 0;
	if (context > 0)
		return context;
	return kind == OBJECT_FLOW ? NUMBER(event, qp) : NUMBER(event, pd);
}

static void describe(struct model *model, struct object *object, const struct event *event)
{
	const struct object *parent;

	object->made = event_keep(event);
	object->parent = parent_id(event, object->kind);
	parent = object_with_id(model, object->parent);
	if (object->kind == OBJECT_DEVICE)
		object->process = event_process(model, event);
	else if (parent && parent->process->pid != RDMA_ABSENT)
		object->process = parent->process;

	if (object->kind == OBJECT_QP) {
		qp_describe(model, AS(qp, object), event);
	} else if (object->kind == OBJECT_CQ) {
		AS(cq, object)->capacity = VERBS(event, create_cq)->actual_cqe;
	} else if (object->kind == OBJECT_SRQ || object->kind == OBJECT_WQ) {
		struct queue *queue = &AS(shared_queue, object)->queue;
		struct cq *cq = object_named(model, event, NUMBER(event, cq), OBJECT_CQ);

		queue->capacity = NUMBER(event, max_wr);
		queue->from_start = created_in_trace(object);
		if (queue->from_start)
			backlog_note_empty(queue, event);
		if (cq)
			cq->receiver = queue;
	}
}

static bool is_memory(const struct object *object)
{
	return object->kind == OBJECT_MR || object->kind == OBJECT_MW;
}

/* Only these kinds can be freed early: other objects refer to them by id, never by pointer. */
static void queue_for_freeing(struct model *model, struct object *object)
{
	if (!is_memory(object) && object->kind != OBJECT_AH && object->kind != OBJECT_FLOW)
		return;
	g_queue_push_tail(&model->freed, object);
	if (model->freed.length <= FREED_KEPT)
		return;
	object = g_queue_pop_head(&model->freed);
	if (is_memory(object) && memory_is_suspect(model, AS(memory, object)))
		return;
	model->forgotten_objects++;
	g_hash_table_remove(model->objects, &object->id);
}

static void release_shared(struct model *model, struct shared_queue *shared)
{
	if (shared->queue.depth && !shared->unused.post) {
		shared->unused = *queue_at(&shared->queue, 0);
		event_keep(shared->unused.post);
	}
	queue_empty(model, &shared->queue);
}

static void release(struct model *model, struct object *object, const struct event *event)
{
	if (object->kind == OBJECT_QP)
		qp_release(model, AS(qp, object));
	else if (object->kind == OBJECT_SRQ || object->kind == OBJECT_WQ)
		release_shared(model, AS(shared_queue, object));
	else if (is_memory(object) && event)
		memory_release(model, AS(memory, object), event);
}

static void take_step(struct model *model, const struct event *event)
{
	enum object_kind kind = steps[event->type->id].kind;
	enum step step = steps[event->type->id].step;
	int64_t id = number_in(event, object_classes[kind].field);
	struct object *object;

	if (kind == OBJECT_QP)
		object = AS(object, qp_named(model, event, id, NUMBER(event, qp_num)));
	else
		object = object_named(model, event, id, kind);
	if (!object)
		return;

	if (step == MADE) {
		if (!object->made)
			describe(model, object, event);
		return;
	}
	if (step != FREED || event->time - event_begun(event) < SECOND / 2)
		event_replace(&object->destroying, step == DESTROYING ? event : NULL);
	if (step == FREED && !object->freed) {
		object->freed = event_keep(event);
		release(model, object, object->freed);
		queue_for_freeing(model, object);
	}
}

static void add_port(struct model *model, const struct event *event)
{
	struct device *device = object_named(model, event, NUMBER(event, context), OBJECT_DEVICE);

	if (device && !device_port(device, NUMBER(event, port_num), NUMBER(event, gid_index)))
		g_ptr_array_add(device->ports, (void *)event_keep(event));
}

void lifecycles_feed(struct model *model, const struct event *event)
{
	struct shared_queue *srq;
	struct cq *cq;

	switch (event->type->id) {
	case EV(port):
	case EV(live_port):
	case EV(gid):
	case EV(live_gid):
		add_port(model, event);
		break;
	case EV(modify_qp):
	case EV(live_qp_attr):
		qp_modify(model, event);
		break;
	case EV(resize_cq):
		cq = object_named(model, event, VERBS(event, resize_cq)->cq, OBJECT_CQ);
		if (cq)
			cq->capacity = VERBS(event, resize_cq)->actual_cqe;
		break;
	case EV(modify_srq):
		srq = model_object(model, VERBS(event, modify_srq)->srq, OBJECT_SRQ);
		if (srq && VERBS(event, modify_srq)->max_wr > 0)
			srq->queue.capacity = VERBS(event, modify_srq)->max_wr;
		break;
	default:
		if (steps[event->type->id].step)
			take_step(model, event);
	}
}

void lifecycles_finish(struct model *model)
{
	g_autoptr(GPtrArray) objects = model_objects(model);

	for (guint i = 0; i < objects->len; i++) {
		struct object *object = objects->pdata[i];
		const struct device *device = object_device(model, object);

		if (device && device->object.made)
			object->process = device->object.process;
		release(model, object, NULL);
	}
}

void object_free(void *data)
{
	struct object *object = data;

	if (object->kind == OBJECT_DEVICE) {
		g_ptr_array_unref(AS(device, object)->ports);
		g_ptr_array_unref(AS(device, object)->port_errors);
		g_ptr_array_unref(AS(device, object)->port_changes);
		event_drop(AS(device, object)->last_read);
	} else if (object->kind == OBJECT_CHANNEL) {
		event_drop(AS(channel, object)->sleep);
		event_drop(AS(channel, object)->interrupted);
	} else if (is_memory(object)) {
		memory_clear(AS(memory, object));
	} else if (object->kind == OBJECT_CQ) {
		event_drop(AS(cq, object)->overfull);
		event_drop(AS(cq, object)->last_event);
		event_drop(AS(cq, object)->armed);
	} else if (object->kind == OBJECT_SRQ || object->kind == OBJECT_WQ) {
		queue_clear(&AS(shared_queue, object)->queue);
		event_drop(AS(shared_queue, object)->unused.post);
	} else if (object->kind == OBJECT_QP) {
		qp_clear(AS(qp, object));
	}
	event_drop(object->made);
	event_drop(object->destroying);
	event_drop(object->freed);
	event_drop(object->error);
	event_drop(object->queues);
	event_drop(object->sample);
	g_free(object);
}
