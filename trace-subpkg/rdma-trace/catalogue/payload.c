// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <glib.h>

#include "payload.h"

#define MAX_PARTS 8

/* Numbers, and then a text or a list. The last part has neither. */
struct part {
	uint16_t numbers;
	uint8_t entry_size;
	bool is_text;
};

enum ring_pool pool_of(const struct event_type *type)
{
	if (type->is_live)
		return RING_STATE;
	if (type->level <= RDMA_LEVEL_WARNING)
		return RING_FAILURES;
	return type->level <= RDMA_LEVEL_INFO ? RING_OBJECTS : RING_REQUESTS;
}

uint32_t shape_of(enum event_id id)
{
	/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_FIELD RING_FIELD_SHAPE
#define RDMA_SITE(provider, event, record, level, doc, ...) __VA_ARGS__,
	/* clang-format on */
	static const char *const shapes[EVENT_COUNT] = {
#include <trace-subpkg/events/readable.h>
	};

	return ring_shape(shapes[id]);
}

static __attribute__((noinline)) void find_parts(enum event_id id, struct part *parts)
{
	struct part *part = parts;

	for (const struct field *field = event_type(id)->fields; field->name; field++) {
		if (field->kind == FIELD_STR)
			part++->is_text = true;
		else if (field_is_list(field))
			part++->entry_size = field->size;
		else
			part->numbers += field->size;
		g_assert(part < parts + MAX_PARTS);
	}
}

static size_t list_size(const char *list, size_t entry_size)
{
	uint16_t count;

	memcpy(&count, list, sizeof(count));
	return sizeof(count) + count * entry_size;
}

bool payload_is_valid(enum event_id id, const char *payload, size_t size)
{
	static struct part parts[EVENT_COUNT][MAX_PARTS];
	static bool known[EVENT_COUNT];
	size_t at = 0;

	if (G_UNLIKELY(!known[id])) {
		find_parts(id, parts[id]);
		known[id] = true;
	}
	for (const struct part *part = parts[id];; part++) {
		at += part->numbers;
		if (part->entry_size) {
			if (at + sizeof(uint16_t) > size)
				return false;
			at += list_size(payload + at, part->entry_size);
		} else if (part->is_text) {
			if (at >= size)
				return false;
			at += strnlen(payload + at, size - at) + 1;
		} else {
			return at == size;
		}
	}
}

static int64_t number_at(const char *at, const struct field *field)
{
	unsigned int unused_bits = 64 - 8 * field->size;
	uint64_t value = 0;

	memcpy(&value, at, field->size);
	if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
		value <<= unused_bits;
	return field->is_signed ? (int64_t)value >> unused_bits : (int64_t)(value >> unused_bits);
}

/* NULL if the event has no such field. */
static const struct field *find(const struct drained *event, const char *name, const char **at)
{
	*at = event->payload;
	for (const struct field *field = event_type(event->id)->fields; field->name; field++) {
		if (field->name[0] == name[0] && !strcmp(field->name, name))
			return field;
		if (field->kind == FIELD_STR)
			*at += strlen(*at) + 1;
		else
			*at += field_is_list(field) ? list_size(*at, field->size) : field->size;
	}
	return NULL;
}

void payload_set_format(enum event_id id, char *payload)
{
	const struct drained event = { .id = id, .payload = payload };
	const uint32_t format = RDMA_TRACE_FORMAT;
	const char *at;

	if (event_type(id)->pid && find(&event, "format_version", &at))
		memcpy(payload + (at - payload), &format, sizeof(format));
}

int64_t payload_number(const struct drained *event, const char *name)
{
	const char *at;
	const struct field *field = find(event, name, &at);

	return field && field->kind != FIELD_STR && !field_is_list(field) ? number_at(at, field) :
									    RDMA_ABSENT;
}

const char *payload_text(const struct drained *event, const char *name)
{
	const char *at;

	return find(event, name, &at) ? at : RDMA_ABSENT_TEXT;
}
