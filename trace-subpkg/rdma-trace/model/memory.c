// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The history of memory keys: what each allowed, from when and until when. */
#include "join.h"
#include "memory.h"
#include "tables.h"

/* A window may be bound once for each request. */
#define GRANTS_KEPT 16

static void free_grant(void *data)
{
	struct grant *grant = data;

	event_drop(grant->begun);
	event_drop(grant->ended);
	g_free(grant);
}

/* Each device has keys of its own. */
static uintptr_t device_key(const struct model *model, const struct event *event, const char *name)
{
	return (uintptr_t)host_device_named(model, event->source->host, name);
}

static void end_grant(struct model *model, struct grant *grant, const struct event *event)
{
	uintptr_t device;

	if (!grant || grant->ended)
		return;
	grant->ended = event_keep(event);
	if (grant->owner->kind != OBJECT_MW || !grant->begun)
		return;
	device = device_key(model, grant->begun, TEXT(grant->begun, dev));
	if (pair_lookup(model->windows, device, grant->rkey) == grant)
		pair_remove(model->windows, device, grant->rkey);
}

static bool grant_is_suspect(const struct model *model, const struct grant *grant)
{
	return g_hash_table_contains(model->suspect_keys, GUINT_TO_POINTER(grant->lkey)) ||
	       g_hash_table_contains(model->suspect_keys, GUINT_TO_POINTER(grant->rkey));
}

static struct grant *begin_grant(struct model *model, struct memory *memory,
				 const struct event *event, struct grant terms)
{
	struct grant *grant = g_new(struct grant, 1);

	end_grant(model, g_queue_peek_head(&memory->grants), event);
	if (memory->grants.length >= GRANTS_KEPT &&
	    !grant_is_suspect(model, g_queue_peek_tail(&memory->grants))) {
		free_grant(g_queue_pop_tail(&memory->grants));
		model->forgotten_objects++;
	}
	*grant = terms;
	grant->owner = &memory->object;
	grant->begun = event_keep(event);
	grant->ended = event_keep(memory->object.freed);
	g_queue_push_head(&memory->grants, grant);
	return grant;
}

static void registered(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_reg_mr *e = VERBS(event, reg_mr);
	struct memory *mr = model_object(model, e->mr, OBJECT_MR);

	if (!mr || mr->grants.length)
		return;
	if (!mr->object.freed)
		pair_insert(model->regions, mr->object.process->index,
			    NUMBER(mr->object.made, lkey), mr);
	begin_grant(model, mr, mr->object.made,
		    (struct grant){
			    .lkey = e->lkey,
			    .rkey = e->rkey,
			    .pd = e->pd,
			    .access = e->access,
			    .length = is_imported(&mr->object) ? RDMA_ABSENT : e->length,
			    .start = e->iova != RDMA_ABSENT ? e->iova : e->addr,
		    });
}

static void reregistered(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_rereg_mr *e = VERBS(event, rereg_mr);
	struct memory *mr = model_object(model, e->mr, OBJECT_MR);
	struct grant terms;

	if (!mr || !mr->grants.length)
		return;
	terms = *(struct grant *)g_queue_peek_head(&mr->grants);
	terms.lkey = e->lkey;
	terms.rkey = e->rkey;
	if (e->flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		terms.start = e->addr;
		terms.length = e->length;
	}
	if (e->flags & IBV_REREG_MR_CHANGE_PD)
		terms.pd = e->pd;
	if (e->flags & IBV_REREG_MR_CHANGE_ACCESS)
		terms.access = e->access;
	begin_grant(model, mr, event, terms);
}

static void bound(struct model *model, const struct event *event)
{
	const struct rdma_core_verbs_bind_mw *e = VERBS(event, bind_mw);
	struct memory *mw = object_named(model, event, e->mw, OBJECT_MW);
	struct grant *grant;

	if (!mw || (event->type->is_live && mw->grants.length))
		return;
	grant = begin_grant(model, mw, event,
			    (struct grant){
				    .lkey = RDMA_ABSENT,
				    .rkey = e->rkey,
				    .pd = NUMBER(mw->object.made, pd),
				    .access = e->access,
				    .length = e->length,
				    .start = e->access & IBV_ACCESS_ZERO_BASED ? 0 : e->addr,
			    });
	if (!grant->ended)
		pair_insert(model->windows, device_key(model, event, e->dev), e->rkey, grant);
}

void memory_feed(struct model *model, const struct event *event)
{
	switch (event->type->id) {
	case EV(reg_mr):
	case EV(reg_dmabuf_mr):
	case EV(live_mr):
		registered(model, event);
		break;
	case EV(rereg_mr):
		reregistered(model, event);
		break;
	case EV(bind_mw):
	case EV(post_bind_mw):
	case EV(live_mw_binding):
		bound(model, event);
		break;
	default:
		break;
	}
}

void memory_invalidate(struct model *model, const struct qp *qp, const struct event *event,
		       int64_t rkey)
{
	end_grant(model, pair_lookup(model->windows, device_key(model, event, qp->device), rkey),
		  event);
}

void memory_release(struct model *model, struct memory *memory, const struct event *event)
{
	uint64_t process = memory->object.process->index, lkey = NUMBER(memory->object.made, lkey);

	if (pair_lookup(model->regions, process, lkey) == memory)
		pair_remove(model->regions, process, lkey);
	/* Its key lives on, with the process that registered it. */
	if (is_imported(&memory->object))
		return;
	/* Its registration was not seen, but dereg_mr has its keys too. */
	if (!memory->grants.length && event_is(event, EV(dereg_mr)))
		begin_grant(model, memory, NULL,
			    (struct grant){
				    .lkey = VERBS(event, dereg_mr)->lkey,
				    .rkey = VERBS(event, dereg_mr)->rkey,
				    .pd = RDMA_ABSENT,
				    .access = RDMA_ABSENT,
				    .length = RDMA_ABSENT,
			    });
	end_grant(model, g_queue_peek_head(&memory->grants), event);
}

void memory_note_use(struct model *model, const struct process *process, const struct event *post,
		     enum direction direction)
{
	const struct field *keys = LIST(post, sge_lkey);

	for (size_t i = 0; keys && i < field_list_length(post, keys); i++) {
		struct memory *mr = pair_lookup(model->regions, process->index,
						field_list_entry(post, keys, i));

		if (mr && direction == SEND)
			mr->last_sent = post->time;
		else if (mr)
			mr->last_received = post->time;
	}
}

void memory_suspect(struct model *model, const struct event *post)
{
	const struct field *keys = LIST(post, sge_lkey);
	int64_t rkey = NUMBER(post, rkey);

	if (rkey > 0)
		g_hash_table_add(model->suspect_keys, GUINT_TO_POINTER(rkey));
	for (size_t i = 0; keys && i < field_list_length(post, keys); i++)
		g_hash_table_add(model->suspect_keys,
				 GUINT_TO_POINTER(field_list_entry(post, keys, i)));
}

bool memory_is_suspect(const struct model *model, const struct memory *memory)
{
	for (const GList *item = memory->grants.head; item; item = item->next)
		if (grant_is_suspect(model, item->data))
			return true;
	return false;
}

void memory_clear(struct memory *memory)
{
	g_queue_clear_full(&memory->grants, free_grant);
}
