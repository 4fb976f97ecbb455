// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Expands the catalogue into a serialiser for each event. */
#include "events.h"
#include "stack.h"
#include "writer.h"

#include <infiniband/verbs.h>

#include <libibverbs/trace_catalogue.h>
#include <libibverbs/trace_shim.h>
#include <trace-subpkg/lib/likely.h>

/* A stack takes microseconds, so a flood of one event gets only so many in each 134 ms. */
#define MOST_STACKS 256
#define PERIOD_BITS 27
#define SMALLEST_PAGE 4096

static const int never;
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

/*
 * For the names in a provider's events, where the loop was a tenth of a request's cost. The load
 * may pass the name's end, which C forbids, but never its page. A record has room for the store.
 */
RING_INLINE char *put_name(char *at, const char *text)
{
#ifdef __x86_64__
	char __attribute__((vector_size(16))) bytes;
	unsigned int zeroes;

	if (likely((uintptr_t)text % SMALLEST_PAGE <= SMALLEST_PAGE - sizeof(bytes))) {
		asm("movdqu %1, %0" : "=x"(bytes) : "m"(*text));
		zeroes = __builtin_ia32_pmovmskb128((typeof(bytes))(bytes == 0));
		if (likely(zeroes && !(zeroes & 1))) {
			memcpy(at, &bytes, sizeof(bytes));
			return at + __builtin_ctz(zeroes) + 1;
		}
	}
#endif
	return put_text(at, text);
}

RING_INLINE char *put_list(char *at, const void *entries, uint16_t count, size_t size)
{
	at = ring_put(at, &count, sizeof(count));
	if (likely(count == 1))
		return ring_put(at, entries, size);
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

static bool is_flush(const struct ring_event_writer *event, const void *record);

static bool takes_stack(struct ring_event_writer *event, const void *record)
{
	uint32_t period;

	if (!event->wants_stack || is_flush(event, record))
		return false;
	period = rdma_trace_now() >> PERIOD_BITS;
	if (__atomic_exchange_n(&event->period, period, __ATOMIC_RELAXED) != period)
		__atomic_store_n(&event->stacks, 0, __ATOMIC_RELAXED);
	return __atomic_fetch_add(&event->stacks, 1, __ATOMIC_RELAXED) < MOST_STACKS;
}

static __attribute__((noinline)) struct ring_record *
begin_with_stack(const struct ring_event_writer *event, size_t size, char **at)
{
	char stack[STACK_MAX_SIZE];
	uint16_t length = stack_take(stack);
	size_t total = size + sizeof(length) + length;
	struct ring_record *record;

	if (!length || total > RING_MAX_RECORD)
		return begin_in(event->pool, event->id, size, at);
	record = begin_in(event->pool, event->id | RING_WITH_STACK, total, at);
	if (record)
		*at = ring_put(ring_put(*at, &length, sizeof(length)), stack, length);
	return record;
}

static struct ring_record *begin_rare(struct ring_event_writer *event, const void *from,
				      size_t size, char **at)
{
	struct ring_record *record;

	if (takes_stack(event, from))
		return begin_with_stack(event, size, at);
	if (event->pool != RING_STATE)
		return begin_in(event->pool, event->id, size, at);
	/* Not the state dump that another back end asked for. */
	record = object ? begin_in(RING_STATE, event->id, size + sizeof(object), at) : NULL;
	if (record)
		*at = ring_put(*at, &object, sizeof(object));
	return record;
}

RING_INLINE bool is_wanted(const struct ring_event_writer *event)
{
	return __atomic_load_n(__atomic_load_n(&event->recording, __ATOMIC_ACQUIRE),
			       __ATOMIC_RELAXED);
}

/* For the many events that are rare, and for a request that needs a new chunk. */
static __attribute__((noinline)) void write_slowly(struct ring_event_writer *event,
						   const void *from, size_t most)
{
	size_t size = most < RING_MAX_RECORD ? most : RING_MAX_RECORD;
	char *at;
	struct ring_record *record = is_wanted(event) ? begin_rare(event, from, size, &at) : NULL;

	if (record)
		ring_commit(event->pool, record, event->put(at, from));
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
	static struct ring_event_writer provider##_##name##_event; \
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

/* Then PROVIDER_EVENT_put(), which leaves lists empty unless it fits, and PROVIDER_EVENT_write(). */
#define PUT_NUMBER(type, member, extra) at = ring_put(at, &e->member, sizeof(type));
#define PUT_STR(type, member, extra) at = in_provider ? put_name(at, e->member) : put_text(at, e->member);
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
		bool in_provider __attribute__((unused)) = (level) == RDMA_LEVEL_DEBUG_LINE; \
		\
		__VA_ARGS__ \
		return at; \
	} \
	static char *provider##_##name##_put_any(char *at, const void *from) \
	{ \
		return provider##_##name##_put(at, from, provider##_##name##_most(from) <= RING_MAX_RECORD); \
	} \
	static void provider##_##name##_write(const void *from) \
	{ \
		struct ring_event_writer *event = &provider##_##name##_event; \
		size_t most = provider##_##name##_most(from); \
		struct ring_record *begun; \
		\
		if ((level) > RDMA_LEVEL_INFO && likely(most <= RING_MAX_RECORD) && likely(is_wanted(event)) && \
		    likely(ring_begin_quickly(event->id, most, &begun))) \
			ring_commit(RING_REQUESTS, begun, provider##_##name##_put((char *)(begun + 1), from, true)); \
		else \
			write_slowly(event, from, most); \
	}
#include RDMA_CATALOGUE
#undef RDMA_FIELD
#undef RDMA_SITE

#define RDMA_FIELD RING_FIELD_SHAPE
#define RDMA_SITE(provider, name, record, level, doc, ...) \
	static struct ring_event_writer provider##_##name##_event = { \
		.backend = { #provider ":" #name, sizeof(struct provider##_##record), NULL, \
			     provider##_##name##_write }, \
		.recording = &never, \
		.put = provider##_##name##_put_any, \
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

static bool is_flush(const struct ring_event_writer *event, const void *record)
{
	const struct rdma_core_verbs_completion_failed *e = record;

	return event == &rdma_core_verbs_completion_failed_event &&
	       e->status == IBV_WC_WR_FLUSH_ERR;
}

/* Returns false if the recorder wants the event, but would misread it. */
static bool find_switch(struct ring_event_writer *event, struct ring_header *header)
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
		if (event->wants_stack != !!theirs->wants_stack)
			event->wants_stack = theirs->wants_stack;
		event->backend.recording = &theirs->recording;
		break;
	}
	return true;
}

unsigned int ring_bind_events(struct ring_header *header)
{
	unsigned int misfits = 0;

	for (size_t i = 0; ring_events[i]; i++) {
		struct ring_event_writer *event = (struct ring_event_writer *)ring_events[i];

		event->backend.recording = NULL;
		misfits += !find_switch(event, header);
		__atomic_store_n(&event->recording, event->backend.recording ?: &never,
				 __ATOMIC_RELEASE);
	}
	return misfits;
}

bool ring_is_describing(const struct ring_event_writer *event)
{
	return object && event->pool == RING_STATE;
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
