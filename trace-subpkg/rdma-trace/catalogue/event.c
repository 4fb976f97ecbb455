// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "event.h"

static bool may_be_absent(const struct field *field)
{
	return field->kind != FIELD_INT && field->kind != FIELD_HEX;
}

void event_init(struct event *event, enum event_id id)
{
	const struct field *field;

	*event = (struct event){ .type = event_type(id), .pid = RDMA_ABSENT };
	memset(event->record, 0, event->type->record_size);
	for (field = event->type->fields; field->name; field++) {
		if (field->kind == FIELD_STR)
			*(const char **)field_place(event, field) = "";
		else if (!field_is_list(field) && may_be_absent(field))
			store_number(field_place(event, field), field->size, RDMA_ABSENT);
	}
}

static size_t aligned(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* One allocation: the record, then its lists and strings. */
struct event *event_copy(const struct event *event)
{
	size_t head = aligned(sizeof(*event) + event->type->record_size), size = head;
	struct {
		const struct field *field;
		size_t size;
	} parts[MAX_RECORD_SIZE / sizeof(void *)];
	const struct field *field;
	unsigned int count = 0, i;
	struct event *copy;
	char *tail;

	for (field = event->type->fields; field->name; field++) {
		if (field->kind == FIELD_STR)
			parts[count].size = strlen(field_text(event, field)) + 1;
		else if (field_is_list(field))
			parts[count].size = field_list_length(event, field) * field->size;
		else
			continue;
		parts[count].field = field;
		size += aligned(parts[count++].size);
	}

	copy = g_malloc(size);
	memcpy(copy, event, sizeof(*event) + event->type->record_size);
	copy->references = 1;
	tail = (char *)copy + head;
	for (i = 0; i < count; i++) {
		void **place = field_place(copy, parts[i].field);

		*place = parts[i].size ? memcpy(tail, *place, parts[i].size) : NULL;
		tail += aligned(parts[i].size);
	}
	return copy;
}

const struct event *event_keep(const struct event *event)
{
	if (!event)
		return NULL;
	if (!event->references)
		return event_copy(event);
	((struct event *)event)->references++;
	return event;
}

void event_drop(const struct event *event)
{
	if (event && !--((struct event *)event)->references)
		g_free((void *)event);
}

void event_replace(const struct event **slot, const struct event *event)
{
	const struct event *old = *slot;

	*slot = event_keep(event);
	event_drop(old);
}

static int64_t load_number(const void *place, unsigned int size, bool is_signed)
{
	if (size == 8)
		return *(const int64_t *)place;
	if (size == 4)
		return is_signed ? *(const int32_t *)place : (int64_t) * (const uint32_t *)place;
	if (size == 2)
		return is_signed ? *(const int16_t *)place : *(const uint16_t *)place;
	return *(const uint8_t *)place;
}

int64_t field_number(const struct event *event, const struct field *field)
{
	if (!field)
		return RDMA_ABSENT;
	return load_number(field_place(event, field), field->size, field->is_signed);
}

const char *field_text(const struct event *event, const struct field *field)
{
	return field ? *(const char **)field_place(event, field) : "";
}

bool field_is_absent(const struct event *event, const struct field *field)
{
	if (field->kind == FIELD_STR)
		return !*field_text(event, field);
	if (field_is_list(field))
		return !field_list_length(event, field);
	return may_be_absent(field) && field_number(event, field) == RDMA_ABSENT;
}

size_t field_list_length(const struct event *event, const struct field *field)
{
	if (!*(const void **)field_place(event, field))
		return 0;
	return field_number(event, event->type->num_sge);
}

uint64_t field_list_entry(const struct event *event, const struct field *field, size_t index)
{
	const char *list = *(const char **)field_place(event, field);

	return load_number(list + index * field->size, field->size, false);
}

int64_t event_begun(const struct event *event)
{
	int64_t duration = field_number(event, event->type->duration);

	return event->time - CLAMP(duration, 0, event->time);
}
