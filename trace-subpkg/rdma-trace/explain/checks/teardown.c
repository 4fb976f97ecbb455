// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A destroy that is refused or hangs: resource-busy, unacked-events. */
#include "explain/checks.h"

#define HOLDERS_NAMED 4

static bool names_id(const struct event *event, int64_t id)
{
	for (const struct field *field = event->type->fields; field->name; field++)
		if (field->kind == FIELD_ID && field_number(event, field) == id)
			return true;
	return false;
}

/* Only a type 2 window, which is bound by a request, is tied to the QP too. */
static bool binds(const struct event *binding, int64_t id)
{
	return NUMBER(binding, mr) == id ||
	       (event_is(binding, EV(post_bind_mw)) && NUMBER(binding, qp) == id);
}

/* The event by which holder depended on the object at that time, or NULL. */
static const struct event *hold_on(const struct object *holder, int64_t id,
				   const struct event *when)
{
	if (holder->id == id || !lived_through(holder->made, holder->freed, when))
		return NULL;
	if (names_id(holder->made, id))
		return holder->made;
	for (const GList *item = holder->kind == OBJECT_MW ? AS(memory, holder)->grants.head : NULL;
	     item; item = item->next) {
		const struct grant *grant = item->data;

		if (lived_through(grant->begun, grant->ended, when) && binds(grant->begun, id))
			return grant->begun;
	}
	return NULL;
}

static const struct field *first_id(const struct event *event)
{
	const struct field *field = event->type->fields;

	while (field->name && field->kind != FIELD_ID)
		field++;
	return field->name ? field : NULL;
}

struct finding *still_in_use(struct event_trouble *t)
{
	static const char *const lists[HOLDERS_NAMED + 2] = {
		"objects that are not in the trace",
		"{2}",
		"{2} and {3}",
		"{2}, {3} and {4}",
		"{2}, {3}, {4} and {5}",
		"{2}, {3}, {4}, {5} and {6}",
	};
	const struct event *failed = t->event;
	const struct object *object = event_subject(t->q->model, failed),
			    *holders[HOLDERS_NAMED] = {};
	const GPtrArray *objects = objects_of(t->q, t->process);
	g_autoptr(GPtrArray) holds = g_ptr_array_new();
	int64_t id = field_number(failed, first_id(failed));
	struct finding *finding;
	bool all_freed = true;
	const char *list;

	for (guint i = 0; id > 0 && i < objects->len; i++) {
		const struct event *hold = hold_on(objects->pdata[i], id, failed);

		if (!hold)
			continue;
		if (holds->len < HOLDERS_NAMED)
			holders[holds->len] = objects->pdata[i];
		g_ptr_array_add(holds, (void *)hold);
		all_freed &= AS(object, objects->pdata[i])->freed != NULL;
	}
	/* rxe refuses with EINVAL a region that has a window. */
	if (NUMBER(failed, error) != EBUSY &&
	    !(holds->len && event_is(failed, EV(dereg_mr_failed))))
		return NULL;
	list = lists[MIN(holds->len, HOLDERS_NAMED + 1)];
	if (!holds->len && event_is(failed, EV(destroy_qp_failed)))
		list = "a multicast group that it has joined, or by another object";
	finding = found(
		failed, "{0} cannot be freed, because it is still in use by {1}",
		"Free things in the reverse order of their making: multicast groups and windows, "
		"then QPs and address handles, then SRQs and regions, then CQs, and last completion "
		"channels and the protection domain.",
		object ? OBJECT(object) : PHRASE("an object"), PHRASE(list), OBJECT(holders[0]),
		OBJECT(holders[1]), OBJECT(holders[2]), OBJECT(holders[3]),
		COUNT(holds->len - HOLDERS_NAMED, "other"));
	/* qperf ignores the refusal, frees the rest, and leaves this one to its exit. */
	finding->overcome = object && !object->freed && holds->len && all_freed;
	return cite_events(finding, (const struct event **)holds->pdata, holds->len);
}

struct finding *unacked_events(struct object_trouble *t)
{
	const struct object *object = t->object;
	int64_t completions = NUMBER(object->destroying, unacked_cq_events);
	int64_t count =
		completions > 0 ? completions : NUMBER(object->destroying, unacked_async_events);
	bool of_cq = completions > 0 && object->kind == OBJECT_CQ;

	if (count <= 0)
		return NULL;
	return cite(
		found(object->destroying,
		      "destroying {0} {1}, because {2} {3} it {4} not acknowledged",
		      of_cq ? "Call ibv_ack_cq_events for every event that ibv_get_cq_event returned, before ibv_destroy_cq." :
			      "Call ibv_ack_async_event for every event that ibv_get_async_event returned.",
		      OBJECT(object), PHRASE(object->freed ? "was held up" : "hangs"),
		      COUNT(count, of_cq ? "completion event" : "asynchronous event"),
		      PHRASE(of_cq ? "got from" : "about"), PHRASE(count == 1 ? "was" : "were")),
		of_cq ? AS(cq, object)->last_event : object->error, object->made, object->freed);
}

struct finding *unexplained_hang(struct object_trouble *t)
{
	const struct event *entry = t->object->destroying;

	if (object_end(t->q->model, t->object) || entry->source->end - entry->time < LONG_WAIT ||
	    entry->source->lacks_setup)
		return NULL;
	return cite(
		found(entry,
		      "the call to destroy {0} never returned, though it had no unacknowledged events",
		      "See whether the process was killed in the call; if it hangs there, take its stack with gdb.",
		      OBJECT(t->object)),
		t->object->made);
}

struct finding *unacked_cm_event(struct cm_id_trouble *t)
{
	const struct event *first = t->cm_id->unacked.head ? t->cm_id->unacked.head->data : NULL;

	if (!first || !source_has_all(first->source, EV_CM(ack_cm_event)))
		return NULL;
	return cite(
		found(t->cm_id->destroying,
		      "rdma_destroy_id hangs, because the id's {0} was never acknowledged",
		      "Call rdma_ack_cm_event for every event that rdma_get_cm_event returned, before rdma_destroy_id.",
		      ENUM(first, event)),
		first);
}
