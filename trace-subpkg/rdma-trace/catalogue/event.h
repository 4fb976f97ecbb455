/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One event, and where it came from. Nothing here needs libbabeltrace2. */
#ifndef RDMA_TRACE_CATALOGUE_EVENT_H
#define RDMA_TRACE_CATALOGUE_EVENT_H

#include <glib.h>

#include "catalogue.h"

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

/* One boot of one machine. Only times of the same host can be compared. */
struct host {
	const char *name;
	unsigned int index;
	/* The time at which its monotonic clock read 0. */
	int64_t origin;
	/* The time of its first event, or 0. */
	int64_t first_time;
};

/* One CTF trace. */
struct source {
	struct host *host;
	/* The events that were switched on. */
	bool recorded[EVENT_COUNT];
	/* Events are missing, so that the lack of one proves nothing. */
	bool incomplete;
	/* Those may be of any level, not only DEBUG. */
	bool lacks_setup;
	/* As its streams count them. */
	uint64_t lost_events, lost_packets;
	/* When the latest loss ended, and when the recording did. */
	int64_t lossy_until, end;
	/* Those of its recording, or NULL. On a relay they come last. See ctf/notes.h. */
	const struct notes *notes;
};

struct event {
	const struct event_type *type;
	struct source *source;
	/* Nanoseconds since 1970, and never negative. */
	int64_t time;
	/* The vpid context, or RDMA_ABSENT. */
	int32_t pid;
	/* Tells processes with one pid apart: the ring's writer, LTTng's pid_ns context, or 0. */
	uint32_t writer;
	/* 0 while the event is only lent. */
	uint32_t references;
	/* The innermost frame of its call, among those of its source's notes; or 0. */
	uint32_t frame;
	/* The catalogue's record. A list is NULL, or has num_sge entries. */
	uint64_t record[];
};

/* Room for any event. */
union event_buffer {
	struct event event;
	char bytes[sizeof(struct event) + MAX_RECORD_SIZE];
};

#define RECORD(event, name) ((struct rdma_core_##name *)(event)->record)
#define VERBS(event, name) RECORD(event, verbs_##name)

/* Makes every field absent. */
void event_init(struct event *event, enum event_id id);
/* A reference that outlives the reading. NULL stays NULL. */
const struct event *event_keep(const struct event *event);
/* A copy that the caller may change. */
struct event *event_copy(const struct event *event);
void event_drop(const struct event *event);
void event_replace(const struct event **slot, const struct event *event);

static inline void event_keep_first(const struct event **slot, const struct event *event)
{
	if (!*slot)
		*slot = event_keep(event);
}

static inline void *field_place(const struct event *event, const struct field *field)
{
	return (char *)event->record + field->offset;
}

static inline void store_number(void *place, unsigned int size, uint64_t value)
{
	if (size == 8)
		*(uint64_t *)place = value;
	else if (size == 4)
		*(uint32_t *)place = value;
	else if (size == 2)
		*(uint16_t *)place = value;
	else
		*(uint8_t *)place = value;
}

int64_t field_number(const struct event *event, const struct field *field);
const char *field_text(const struct event *event, const struct field *field);
bool field_is_absent(const struct event *event, const struct field *field);
size_t field_list_length(const struct event *event, const struct field *field);
uint64_t field_list_entry(const struct event *event, const struct field *field, size_t index);

static inline bool event_is(const struct event *event, enum event_id id)
{
	return event->type->id == id;
}

/* An event is written when its call returns. This is when the call was made. */
int64_t event_begun(const struct event *event);

static inline bool same_clock(const struct event *a, const struct event *b)
{
	return a->source->host == b->source->host;
}

/* True only if both exist and one clock proves it. */
static inline bool known_before(const struct event *a, const struct event *b)
{
	return a && b && same_clock(a, b) && a->time <= b->time;
}

static inline void source_lacks(struct source *source, bool only_requests)
{
	source->incomplete = true;
	source->lacks_setup |= !only_requests;
}

/* Whether the lack of this event shows that it did not happen. */
static inline bool source_has_all(const struct source *source, enum event_id id)
{
	return source->recorded[id] &&
	       !(event_type(id)->level > RDMA_LEVEL_INFO ? source->incomplete :
							   source->lacks_setup);
}

#endif
