// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Expands the catalogue into a serialiser for each event. */
#include "events.h"
#include "writer.h"

#include <libibverbs/trace_catalogue.h>

struct event {
	struct backend_event backend;
	/* The recorder's switch. */
	const int *recording;
	uint16_t id;
	uint8_t pool;
	/* Whether it is of an object or a failure, and not of a request. */
	bool rare;
	/* An enum kept_list, or -1. */
	int8_t kept;
	void (*own)(const void *record), (*other)(const void *record);
	const char *fields;
};

struct ring_front ring_front;
static int never, always = 1;
/* The object whose state this thread is writing, or 0. */
static __thread int64_t object __attribute__((tls_model("initial-exec")));

/* They are short, so a loop beats strlen() and memcpy(). */
RING_INLINE char *put_text(char *at, const char *text)
{
	size_t i = 0;

	if (!*text)
		text = RDMA_ABSENT_TEXT;
	while (i < RING_MAX_TEXT - 1 && (at[i] = text[i]))
		i++;
	at[i] = 0;
	return at + i + 1;
}

RING_INLINE char *put_list(char *at, const void *entries, uint16_t count, size_t size)
{
	at = ring_put(at, &count, sizeof(count));
	for (size_t i = 0; i < count; i++)
		at = ring_put(at, (const char *)entries + i * size, size);
	return at;
}

/* Sets at to the place of the first field. */
RING_INLINE struct ring_record *begin_in(enum ring_pool pool, uint16_t id, size_t size, char **at)
{
	struct ring_record *record = ring_begin(pool, id, size);

	*at = record ? (char *)(record + 1) : NULL;
	return record;
}

static struct ring_record *begin_rare(const struct event *event, size_t size, char **at)
{
	struct ring_record *record;

	if (event->pool != RING_STATE)
		return begin_in(event->pool, event->id, size, at);
	/* Not the state dump that another back end asked for. */
	record = object ? begin_in(RING_STATE, event->id, size + sizeof(object), at) : NULL;
	if (record)
		*at = ring_put(*at, &object, sizeof(object));
	return record;
}

/* Returns whether the ring wants the event. */
RING_INLINE bool pass_on(const struct event *event, const void *record)
{
	if (__builtin_expect(event->other != NULL, 0) && !(object && event->pool == RING_STATE))
		event->other(record);
	return __atomic_load_n(__atomic_load_n(&event->recording, __ATOMIC_ACQUIRE),
			       __ATOMIC_RELAXED);
}

/* Out of line, for the many events that are rare. */
static __attribute__((noinline)) void write_rare(const struct event *event, const void *from,
						 size_t most, ring_put_fn *put)
{
	bool fits = most <= RING_MAX_RECORD;
	struct ring_record *record;
	char *at;

	if (ring_front.wake)
		ring_front.wake();
	if (event->kept >= 0)
		ring_front.keep(event->kept, event->backend.name, event->fields, put, from, fits);
	if (!pass_on(event, from))
		return;
	record = begin_rare(event, fits ? most : RING_MAX_RECORD, &at);
	if (record)
		ring_commit(event->pool, record, put(at, from, fits));
}

#define RDMA_CATALOGUE "trace-subpkg/events/all.h"
#include <libibverbs/trace_expand.h>

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define LIST_COUNT(type, length) (uint16_t)(length)

/* First, PROVIDER_EVENT_most(): the most that its record can take. */
#define MOST_NUMBER(type, member, extra) size += sizeof(type);
#define MOST_STR(type, member, extra) size += RING_MAX_TEXT;
#define MOST_SEQ(type, member, list) size += sizeof(uint16_t) + (LIST_COUNT list) * sizeof(*e->member);
#define MOST_SEQ_HEX MOST_SEQ
#define MOST_INT MOST_NUMBER
#define MOST_HEX MOST_NUMBER
#define MOST_OPT MOST_NUMBER
#define MOST_OPT_HEX MOST_NUMBER
#define MOST_ENUM MOST_NUMBER
#define MOST_ERRNO MOST_NUMBER
#define MOST_ID MOST_NUMBER
#define RDMA_FIELD(kind, type, member, extra, doc) MOST_##kind(type, member, extra)
#define RDMA_SITE(provider, name, record, level, doc, ...) \
	static struct event provider##_##name##_event; \
	RING_INLINE size_t provider##_##name##_most(const struct provider##_##record *e) \
	{ \
		size_t size = sizeof(struct ring_record); \
		\
		__VA_ARGS__ \
		return size; \
	}
#include RDMA_CATALOGUE
#undef RDMA_FIELD
#undef RDMA_SITE

/* Then PROVIDER_EVENT_put() and PROVIDER_EVENT_write(). */
#define PUT_NUMBER(type, member, extra) at = ring_put(at, &e->member, sizeof(type));
#define PUT_STR(type, member, extra) at = put_text(at, e->member);
#define PUT_SEQ(type, member, list) \
	at = put_list(at, e->member, fits ? (LIST_COUNT list) : 0, sizeof(*e->member));
#define PUT_SEQ_HEX PUT_SEQ
#define PUT_INT PUT_NUMBER
#define PUT_HEX PUT_NUMBER
#define PUT_OPT PUT_NUMBER
#define PUT_OPT_HEX PUT_NUMBER
#define PUT_ENUM PUT_NUMBER
#define PUT_ERRNO PUT_NUMBER
#define PUT_ID PUT_NUMBER
#define RDMA_FIELD(kind, type, member, extra, doc) PUT_##kind(type, member, extra)
#define RDMA_SITE(provider, name, record, level, doc, ...) \
	RING_INLINE char *provider##_##name##_put(char *at, const void *from, bool fits) \
	{ \
		const struct provider##_##record *e = from; \
		\
		__VA_ARGS__ \
		return at; \
	} \
	static void provider##_##name##_write(const void *from) \
	{ \
		const struct event *event = &provider##_##name##_event; \
		size_t most = provider##_##name##_most(from); \
		bool fits = most <= RING_MAX_RECORD; \
		struct ring_record *begun; \
		char *at; \
		\
		if ((level) <= RDMA_LEVEL_INFO) { \
			write_rare(event, from, most, provider##_##name##_put); \
			return; \
		} \
		if (!pass_on(event, from)) \
			return; \
		begun = begin_in(RING_REQUESTS, event->id, fits ? most : RING_MAX_RECORD, &at); \
		if (begun) \
			ring_commit(RING_REQUESTS, begun, provider##_##name##_put(at, from, fits)); \
	}
#include RDMA_CATALOGUE
#undef RDMA_FIELD
#undef RDMA_SITE

#define RDMA_FIELD RING_FIELD_SHAPE
#define RDMA_SITE(provider, name, record, level, doc, ...) \
	static struct event provider##_##name##_event = { \
		.backend = { #provider ":" #name, sizeof(struct provider##_##record), NULL, NULL }, \
		.recording = &never, \
		.rare = (level) <= RDMA_LEVEL_INFO, \
		.kept = -1, \
		.own = provider##_##name##_write, \
		.fields = __VA_ARGS__, \
	};
#include RDMA_CATALOGUE
#undef RDMA_SITE

#define RDMA_SITE(provider, name, ...) &provider##_##name##_event.backend,
const struct backend_event *const ring_events[] = {
#include RDMA_CATALOGUE
	NULL
};
/* clang-format on */

/* Returns false if the recorder wants the event, but would misread it. */
static bool find_switch(struct event *event, struct ring_header *header, int **recording)
{
	for (uint32_t id = 0; header && id < header->event_count && id < RING_MAX_EVENTS; id++) {
		struct ring_event *theirs = &header->events[id];

		if (strncmp(theirs->name, event->backend.name, sizeof(theirs->name)) != 0)
			continue;
		if (theirs->shape != ring_shape(event->fields))
			return !theirs->recording;
		/* A thread that is still writing to the last ring reads them. */
		if (event->id != id || event->pool != theirs->pool % RING_POOLS) {
			event->id = id;
			event->pool = theirs->pool % RING_POOLS;
		}
		*recording = &theirs->recording;
		break;
	}
	return true;
}

/* Not an address handle's events: UD programs make one for each message. */
static bool wakes_always(const struct event *event)
{
	return event->rare && ring_front.wakes_always && !strstr(event->backend.name, "_ah");
}

/* Decides what a site of this event tests, and what it calls. */
static void route(struct event *event, int *recording, const struct backend_event *twin)
{
	struct backend_event *site = &event->backend;

	site->write = event->own;
	if (event->kept >= 0 || (twin && (recording || wakes_always(event)))) {
		site->recording = &always;
	} else if (twin) {
		site->write = twin->write;
		site->recording = twin->recording;
	} else {
		/* A program that makes only control calls must also notice a tool. */
		site->recording = event->rare && ring_front.awake ? ring_front.awake : recording;
	}
}

unsigned int ring_bind_events(struct ring_header *header, const struct backend *other)
{
	unsigned int misfits = 0;

	for (size_t i = 0; ring_events[i]; i++) {
		struct event *event = (struct event *)ring_events[i];
		const struct backend_event *twin =
			other ? backend_find(other, event->backend.name) : NULL;
		int *recording = NULL;

		if (twin && twin->record_size > event->backend.record_size)
			twin = NULL;
		/* Once, since other threads read them without a lock. */
		if (twin && !event->other)
			event->other = twin->write;
		if (ring_front.list_of && !event->backend.write)
			event->kept = (int8_t)ring_front.list_of(event->backend.name);
		misfits += !find_switch(event, header, &recording);
		__atomic_store_n(&event->recording, recording ?: &never, __ATOMIC_RELEASE);
		route(event, recording, twin);
	}
	return misfits;
}

void ring_begin_object(uint16_t marker, int64_t id)
{
	struct ring_record *record;
	char *at;

	record = begin_in(RING_STATE, marker, sizeof(*record) + sizeof(id), &at);
	if (record)
		ring_commit(RING_STATE, record, ring_put(at, &id, sizeof(id)));
	object = id;
}

void ring_end_object(void)
{
	object = 0;
}
