// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A destroy that is refused or hangs: resource-busy, unacked-events. */
#include <string.h>

#include "families.h"

#define HOLDERS_NAMED 4

static bool lived_through(const struct event *begun, const struct event *ended,
			  const struct event *moment)
{
	return begun && (begun->type->is_live || known_before(begun, moment)) &&
	       !known_before(ended, moment);
}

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

/* The event by which holder depended on the object at that moment, or NULL. */
static const struct event *hold_on(const struct object *holder, int64_t id,
				   const struct event *moment)
{
	if (holder->id == id || !lived_through(holder->made, holder->freed, moment))
		return NULL;
	if (names_id(holder->made, id))
		return holder->made;
	for (const GList *item = holder->kind == OBJECT_MW ? AS(memory, holder)->grants.head : NULL;
	     item; item = item->next) {
		const struct grant *grant = item->data;

		if (lived_through(grant->begun, grant->ended, moment) && binds(grant->begun, id))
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

struct finding *check_busy(struct inquiry *q, const struct event *failed)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new(), holds = g_ptr_array_new();
	const struct object *object = event_subject(q->model, failed);
	int64_t id = field_number(failed, first_id(failed));
	const char *holders = "objects that are not in the trace";
	struct finding *finding;

	for (guint i = 0; id > 0 && i < q->objects->len; i++) {
		const struct event *hold = hold_on(q->objects->pdata[i], id, failed);

		if (!hold)
			continue;
		g_ptr_array_add(holds, (void *)hold);
		if (names->len < HOLDERS_NAMED)
			g_ptr_array_add(names, (char *)object_name(q, q->objects->pdata[i]));
	}
	/* rxe refuses with EINVAL a region that has a window. */
	if (NUMBER(failed, error) != EBUSY &&
	    !(holds->len && event_is(failed, EV(dereg_mr_failed))))
		return NULL;
	if (holds->len > names->len)
		g_ptr_array_add(names, (char *)counted(q, holds->len - names->len, "other"));
	if (names->len)
		holders = listed(q, names);
	else if (event_is(failed, EV(destroy_qp_failed)))
		holders = "a multicast group that it has joined, or by another object";
	finding = add_finding(
		q, RESOURCE_BUSY, failed,
		say(q, "%s cannot be freed, because it is still in use by %s",
		    object ? object_name(q, object) : "an object", holders),
		"Free things in the reverse order of their making: multicast groups and windows, "
		"then QPs and address handles, then SRQs and regions, then CQs, and last completion "
		"channels and the protection domain.");
	return cite_events(finding, (const struct event **)holds->pdata, holds->len);
}

static void judge_destroy(struct inquiry *q, const struct object *object)
{
	const struct event *entry = object->destroying;
	int64_t cq_events = NUMBER(entry, unacked_cq_events);
	int64_t async_events = NUMBER(entry, unacked_async_events);
	const char *name = object_name(q, object);
	const char *hangs = object->freed ? "was held up" : "hangs";
	struct finding *finding;

	if (cq_events > 0)
		finding = cite(
			add_finding(
				q, UNACKED_EVENTS, entry,
				say(q,
				    "destroying %s %s, because %s got from it %s not acknowledged",
				    name, hangs, counted(q, cq_events, "completion event"),
				    cq_events == 1 ? "was" : "were"),
				"Call ibv_ack_cq_events for every event that ibv_get_cq_event returned, before ibv_destroy_cq."),
			object->kind == OBJECT_CQ ? AS(cq, object)->last_event : NULL);
	else if (async_events > 0)
		finding = cite(
			add_finding(
				q, UNACKED_EVENTS, entry,
				say(q, "destroying %s %s, because %s about it %s not acknowledged",
				    name, hangs, counted(q, async_events, "asynchronous event"),
				    async_events == 1 ? "was" : "were"),
				"Call ibv_ack_async_event for every event that ibv_get_async_event returned."),
			object->error);
	else if (!object_end(q->model, object) && entry->source->end - entry->time >= LONG_WAIT &&
		 !entry->source->lacks_setup)
		finding = add_finding(
			q, UNEXPLAINED, entry,
			say(q,
			    "the call to destroy %s never returned, though it had no unacknowledged events",
			    name),
			"See whether the process was killed in the call; if it hangs there, take its stack with gdb.");
	else
		return;
	cite(finding, object->made, object->freed);
}

static void judge_cm_id(void *key, void *value, void *inquiry)
{
	const struct cm_id *id = value;
	const struct event *first = id->unacked.head ? id->unacked.head->data : NULL;
	struct inquiry *q = inquiry;

	if (!id->destroying || !first || !source_has_all(first->source, EV_CM(ack_cm_event)))
		return;
	cite(add_finding(
		     q, UNACKED_EVENTS, id->destroying,
		     say(q, "rdma_destroy_id hangs, because the id's %s was never acknowledged",
			 label_of(q, first, "event")),
		     "Call rdma_ack_cm_event for every event that rdma_get_cm_event returned, before rdma_destroy_id."),
	     first);
}

void judge_hangs(struct inquiry *q)
{
	for (guint i = 0; i < q->objects->len; i++) {
		const struct object *object = q->objects->pdata[i];

		if (object->destroying)
			judge_destroy(q, object);
	}
	g_hash_table_foreach(q->model->cm_ids, judge_cm_id, q);
}
