// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The process has used something up: memlock-limit, resource-leak, limit-exceeded. */
#include "explain/checks.h"
#include "model/attempts.h"
#include "model/processes.h"
#include "model/tables.h"

/* Both ends of a range are rounded to whole pages, of at most 64 KiB. */
#define ROUNDING (2 * 65536)
/* Fewer unused objects than this may be a pool. */
#define LEAST_LEAK 16
/* A pool is not registered piece by piece, each just before a QP is destroyed. */
#define LEAST_ORPHANS 4

#define MEMLOCK_FIX                                                                    \
	"Raise the limit where the job is started: `ulimit -l unlimited`, memlock in " \
	"/etc/security/limits.conf, LimitMEMLOCK=infinity for a systemd unit, or "     \
	"--ulimit memlock=-1 for a container. Or free what is no longer used."

/* clang-format off */
static const struct creation {
	enum event_id failed, made;
	enum object_kind kind;
	/* How many of them a device has. */
	const struct field_name *limit;
} creations[] = {
	{ EV(open_device_failed), EV(open_device), OBJECT_DEVICE },
	{ EV(alloc_pd_failed), EV(alloc_pd), OBJECT_PD, NUMBER_FIELD(max_pd) },
	{ EV(reg_mr_failed), EV(reg_mr), OBJECT_MR, NUMBER_FIELD(max_mr) },
	{ EV(reg_dmabuf_mr_failed), EV(reg_dmabuf_mr), OBJECT_MR, NUMBER_FIELD(max_mr) },
	{ EV(alloc_mw_failed), EV(alloc_mw), OBJECT_MW, NUMBER_FIELD(max_mw) },
	{ EV(create_comp_channel_failed), EV(create_comp_channel), OBJECT_CHANNEL },
	{ EV(create_cq_failed), EV(create_cq), OBJECT_CQ, NUMBER_FIELD(max_cq) },
	{ EV(create_srq_failed), EV(create_srq), OBJECT_SRQ, NUMBER_FIELD(max_srq) },
	{ EV(create_wq_failed), EV(create_wq), OBJECT_WQ },
	{ EV(create_qp_failed), EV(create_qp), OBJECT_QP, NUMBER_FIELD(max_qp) },
	{ EV(create_ah_failed), EV(create_ah), OBJECT_AH, NUMBER_FIELD(max_ah) },
};
/* clang-format on */

static const struct creation *creation_of(const struct event *failed)
{
	for (size_t i = 0; i < G_N_ELEMENTS(creations); i++)
		if (event_is(failed, creations[i].failed))
			return &creations[i];
	return NULL;
}

double queue_bytes(const struct event *e)
{
	return 32.0 * (double)MAX(NUMBER(e, cqe), 0) +
	       64.0 * (double)MAX(NUMBER(e, max_send_wr), 0) +
	       16.0 * (double)MAX(NUMBER(e, max_recv_wr), 0) +
	       16.0 * (double)MAX(NUMBER(e, max_wr), 0);
}

/* The least that the call had to pin; 0 for nothing. */
static double bytes_to_pin(const struct event_trouble *t)
{
	const struct event *e = t->event;

	if (t->trigger == ON_REGISTER)
		return event_is(e, EV(reg_mr_failed)) ? (double)MAX(NUMBER(e, length), 0) : 0;
	if (!provider_of(limits_of(t->q, e))->pins_queues)
		return 0;
	return queue_bytes(e);
}

static bool hit_memlock(const struct event_trouble *t)
{
	int64_t error = NUMBER(t->event, error), limit = NUMBER(t->event, memlock_limit);
	int64_t pinned = NUMBER(t->event, pinned);

	/* EPERM is for a limit of 0. */
	return (error == ENOMEM || error == EPERM) && limit >= 0 &&
	       NUMBER(t->event, memlock_exempt) != 1 && bytes_to_pin(t) > 0 &&
	       (pinned < 0 || (double)pinned + bytes_to_pin(t) + ROUNDING > (double)limit);
}

struct finding *region_over_memlock(struct event_trouble *t)
{
	if (!hit_memlock(t))
		return NULL;
	return found(
		t->event,
		"registering {0}[, with {1} pinned already,] exceeds the locked-memory limit of {2}",
		MEMLOCK_FIX, BYTES(NUMBER(t->event, length)),
		BYTES(NUMBER(t->event, pinned) ?: RDMA_ABSENT),
		BYTES(NUMBER(t->event, memlock_limit)));
}

static bool made_later(const struct event_trouble *t)
{
	return process_last_call(t->process, creation_of(t->event)->made) > t->event->time;
}

struct finding *queue_over_memlock(struct event_trouble *t)
{
	struct finding *finding;

	if (!creation_of(t->event) || !hit_memlock(t))
		return NULL;
	finding = found(
		t->event,
		"the memory of a new {0} is pinned too, and[ with {1} pinned already] it exceeds the locked-memory limit of {2}",
		MEMLOCK_FIX, STR(object_classes[creation_of(t->event)->kind].noun),
		BYTES(NUMBER(t->event, pinned) ?: RDMA_ABSENT),
		BYTES(NUMBER(t->event, memlock_limit)));
	finding->overcome = made_later(t);
	return finding;
}

/* The live objects of the failed call's kind and device, oldest first. Unreference the array. */
static GPtrArray *live_like(const struct event_trouble *t, const GPtrArray *objects)
{
	GPtrArray *live = g_ptr_array_new();

	for (guint i = 0; i < objects->len; i++) {
		struct object *object = objects->pdata[i];

		if (object->kind == creation_of(t->event)->kind &&
		    !attempts_apart(object->process, t->process) &&
		    lived_through(object->made, object_end(t->q->model, object), t->event) &&
		    g_str_equal(TEXT(object->made, dev), TEXT(t->event, dev)))
			g_ptr_array_add(live, object);
	}
	return live;
}

/* How many objects of the kind the host's processes had, if that reached the device's limit; or 0. */
static int64_t count_at_limit(const struct event_trouble *t)
{
	const struct creation *creation = creation_of(t->event);
	int64_t limit =
		creation ? number_in(limits_of(t->q, t->event), creation->limit) : RDMA_ABSENT;
	g_autoptr(GPtrArray) live = NULL;

	if (limit <= 0)
		return 0;
	live = live_like(t,
			 indexed(t->q, OBJECTS_OF_KIND, t->process->host->index, creation->kind));
	/* The kernel keeps a few for itself. */
	return live->len >= limit - limit / 100 ? live->len : 0;
}

struct finding *too_many_objects(struct event_trouble *t)
{
	const struct event *opening = limits_of(t->q, t->event);
	int64_t count = count_at_limit(t);

	if (!count)
		return NULL;
	return cite(
		found(t->event,
		      "the traced processes have {0} on {1}, which allows {2} with the kernel's own",
		      "Share them, or free those that are no longer used.",
		      COUNT(count, object_classes[creation_of(t->event)->kind].noun),
		      STR(TEXT(t->event, dev)),
		      INT(number_in(opening, creation_of(t->event)->limit))),
		opening);
}

struct finding *too_many_files(struct event_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);
	const struct event *opening = NULL;

	if (NUMBER(t->event, error) != EMFILE)
		return NULL;
	for (guint i = 0; i < objects->len; i++)
		if (AS(object, objects->pdata[i])->kind == OBJECT_DEVICE)
			opening = AS(object, objects->pdata[i])->made;
	return cite(
		found(t->event,
		      "the call needs a file descriptor, and the process has used all that it may have[: {0}]",
		      "Raise the limit with `ulimit -n`, or share devices and channels: each takes a descriptor.",
		      INT(NUMBER(opening, max_files))),
		opening);
}

/* A phrase for the limit that the call met, or NULL. */
static const char *limit_met(const struct event_trouble *t)
{
	if (!creation_of(t->event) || made_later(t))
		return NULL;
	if (hit_memlock(t))
		return "the locked-memory limit";
	if (NUMBER(t->event, error) == EMFILE)
		return "the limit on open files";
	return count_at_limit(t) ? "the device's limit" : NULL;
}

static struct finding *leak(const struct event_trouble *t, const char *how, uint64_t unused,
			    uint64_t all, const struct object *example)
{
	struct finding *finding = cite(
		found(t->event, "the process reached {0} with {1}, of which {2} {3}",
		      "Free each {4} when its work is done, or use it again. Raising the limit only delays the failure.",
		      PHRASE(limit_met(t)), COUNT(all, object_classes[example->kind].noun),
		      INT(unused), PHRASE(how), STR(object_classes[example->kind].noun),
		      BYTES(NUMBER(example->made, length)), HEX(NUMBER(example->made, addr))),
		example->made);

	finding->stack = stack_of(t->q->model, example->made);
	return finding;
}

/* A region counts as leaked if no request named it after the next one was registered. */
struct finding *leaked_regions(struct event_trouble *t)
{
	g_autoptr(GHashTable) seen = pair_table_new(NULL);
	g_autoptr(GPtrArray) live = NULL;
	struct {
		uint64_t count;
		double bytes;
		const struct object *example;
	} copies = {}, used_once = {}, *kind;
	double bytes = 0;

	if (t->trigger != ON_REGISTER || !limit_met(t))
		return NULL;
	live = live_like(t, objects_of(t->q, t->process));
	for (guint i = live->len; i--;) {
		const struct memory *mr = live->pdata[i];
		const struct rdma_core_verbs_reg_mr *e = VERBS(mr->object.made, reg_mr);
		const struct event *next =
			i + 1 < live->len ? AS(object, live->pdata[i + 1])->made : t->event;
		const struct object *later = pair_lookup(seen, e->addr, e->length);

		bytes += (double)e->length;
		pair_insert(seen, e->addr, e->length, live->pdata[i]);
		if (mr->last_received || mr->last_sent > next->time)
			continue;
		/* Only a region without remote access shows all its use in this process's requests. */
		if (later && NUMBER(later->made, pd) == e->pd)
			kind = &copies;
		else if (mr->last_sent && !(e->access & ~IBV_ACCESS_LOCAL_WRITE))
			kind = &used_once;
		else
			continue;
		kind->count++;
		kind->bytes += (double)e->length;
		/* In a flood, only some have a stack. */
		if (!kind->example || mr->object.made->frame || !kind->example->made->frame)
			kind->example = &mr->object;
	}
	/* The leaked regions must be half of all, and enough to make room for the call. */
	bytes = MAX(bytes / 2, (double)NUMBER(t->event, length));
	if (copies.count >= LEAST_LEAK && copies.bytes >= bytes)
		return leak(t,
			    "cover memory that it registered again later, such as the {5} at {6}",
			    copies.count, live->len, copies.example);
	if (used_once.count >= LEAST_LEAK && used_once.bytes >= bytes)
		return leak(t, "were not used again once it had registered the next",
			    used_once.count, live->len, used_once.example);
	return NULL;
}

static int by_time(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* What the process's queues had done by the failed call. */
struct queue_history {
	/* Of int64_t, in order: when its QPs were destroyed. */
	GArray *ends;
	/* When the oldest QP, SRQ or WQ that still lived was made. */
	int64_t oldest;
	/* A peer may have used its memory. */
	bool has_connected;
};

static struct queue_history history_of(const struct event_trouble *t)
{
	struct queue_history history = { g_array_new(false, false, sizeof(int64_t)), INT64_MAX };
	const GPtrArray *objects = objects_of(t->q, t->process);

	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];
		const struct connection *c = connection_of(object);

		if (!c && object->kind != OBJECT_SRQ && object->kind != OBJECT_WQ)
			continue;
		history.has_connected |= c && (c->ready || c->previous);
		if (!known_before(object->freed, t->event))
			history.oldest = MIN(history.oldest,
					     created_in_trace(object) ? object->made->time : 0);
		else if (c)
			g_array_append_val(history.ends, object->freed->time);
	}
	g_array_sort(history.ends, by_time);
	return history;
}

/* Whether nothing can have used the region since a QP was destroyed at that time. */
static bool is_orphan(const struct memory *mr, const struct queue_history *history, int64_t end)
{
	return created_in_trace(&mr->object) && MAX(mr->last_sent, mr->last_received) <= end &&
	       (!mr->last_received || mr->last_received < history->oldest) &&
	       !(history->has_connected &&
		 NUMBER(mr->object.made, access) & ~IBV_ACCESS_LOCAL_WRITE);
}

/* The orphans of one length. */
struct orphans {
	uint64_t count, qps;
	int64_t last_end;
	const struct object *example;
};

static double bytes_of(const struct orphans *orphans)
{
	return orphans ? (double)orphans->count * (double)NUMBER(orphans->example->made, length) :
			 0;
}

/* Each connection, or try to connect, registers buffers of its own, and only its QP is freed. */
struct finding *orphaned_regions(struct event_trouble *t)
{
	g_autoptr(GHashTable) by_length = pair_table_new(g_free);
	g_autoptr(GPtrArray) live = NULL;
	const struct orphans *worst = NULL;
	struct queue_history history;
	double bytes = 0;
	guint next = 0;

	if (!limit_met(t) || t->process->direct.is_used ||
	    !source_has_all(t->event->source, EV(post_send)) ||
	    !source_has_all(t->event->source, EV(post_recv)))
		return NULL;
	live = live_like(t, objects_of(t->q, t->process));
	history = history_of(t);
	for (guint i = 0; i < live->len; i++) {
		const struct memory *mr = live->pdata[i];
		const struct event *made = mr->object.made;
		const int64_t *ends = (const void *)history.ends->data;
		struct orphans *like = pair_lookup(by_length, NUMBER(made, length), 0);

		bytes += (double)NUMBER(made, length);
		while (next < history.ends->len && ends[next] < made->time)
			next++;
		if (next == history.ends->len || !is_orphan(mr, &history, ends[next]))
			continue;
		if (!like)
			pair_insert(by_length, NUMBER(made, length), 0,
				    like = g_new0(struct orphans, 1));
		like->count++;
		like->qps += like->last_end != ends[next];
		like->last_end = ends[next];
		if (!like->example || made->frame || !like->example->made->frame)
			like->example = &mr->object;
		if (like->qps >= LEAST_ORPHANS && bytes_of(like) > bytes_of(worst))
			worst = like;
	}
	g_array_unref(history.ends);
	if (!worst || bytes_of(worst) < MAX(bytes / 2, (double)NUMBER(t->event, length)))
		return NULL;
	return leak(t, "each outlived a QP and were not used after it, such as the {5} at {6}",
		    worst->count, live->len, worst->example);
}

/* The ids of the objects that the process's live objects were made from. */
static GHashTable *ids_in_use(const struct event_trouble *t)
{
	const GPtrArray *objects = objects_of(t->q, t->process);
	GHashTable *ids = pair_table_new(NULL);

	for (guint i = 0; i < objects->len; i++) {
		struct object *user = objects->pdata[i];

		if (!lived_through(user->made, user->freed, t->event))
			continue;
		for (const struct field *field = user->made->type->fields; field->name; field++)
			if (field->kind == FIELD_ID && field_number(user->made, field) != user->id)
				pair_insert(ids, field_number(user->made, field), 0, user);
	}
	return ids;
}

/* `seen` has the ids in use, and gains the destinations of address handles. */
static bool is_unused(const struct event_trouble *t, struct object *object, GHashTable *seen)
{
	const struct connection *c = connection_of(object);
	uintptr_t destination = (uintptr_t)path_destination(object->made);
	bool again = pair_lookup(seen, object->parent, destination);

	if (c)
		return known_before(c->ended, t->event) || has_error(c) ||
		       (c->peer && end_of(t->q, c->peer) &&
			!known_before(t->event, end_of(t->q, c->peer)));
	if (object->kind != OBJECT_AH)
		return object->kind != OBJECT_MR && object->kind != OBJECT_MW &&
		       !pair_lookup(seen, object->id, 0);
	pair_insert(seen, object->parent, destination, object);
	return again;
}

struct finding *leaked_objects(struct event_trouble *t)
{
	g_autoptr(GPtrArray) live = NULL;
	g_autoptr(GHashTable) seen = NULL;
	const struct object *example = NULL;
	const char *how = "are not used by any other object";
	uint64_t unused = 0;

	if (!limit_met(t))
		return NULL;
	live = live_like(t, objects_of(t->q, t->process));
	seen = ids_in_use(t);
	for (guint i = 0; i < live->len; i++) {
		if (!is_unused(t, live->pdata[i], seen))
			continue;
		example = example ?: live->pdata[i];
		unused++;
	}
	/* A program that has not begun to send may be about to use them all. */
	if (!example || unused < LEAST_LEAK || unused < live->len / 2 || !t->process->first_send ||
	    t->process->last_send < example->made->time)
		return NULL;
	if (example->kind == OBJECT_QP)
		how = "have lost their connection";
	else if (example->kind == OBJECT_AH)
		how = "lead to the same place as an earlier one";
	return leak(t, how, unused, live->len, example);
}
