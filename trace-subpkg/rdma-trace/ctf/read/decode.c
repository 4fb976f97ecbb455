// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Fields are matched by name once for each class, so a trace may have more or
 * fewer of them than this reader knows.
 */
#include <string.h>

#include "decode.h"

#define MAX_LISTS 3

struct step {
	const struct field *field;
	uint64_t member;
	bool is_signed;
};

struct field_map {
	/* What the trace lacks stays absent in it. */
	struct event *event;
	unsigned int count;
	struct step steps[];
};

struct decoder {
	/* Class to field_map, and the latest two, since lookups show in a profile. */
	GHashTable *field_maps;
	struct {
		const bt_event_class *class;
		const struct field_map *field_map;
	} recent[2];
	struct step vpid, writer;
	bool has_vpid, has_writer;
	const bt_event_class *tracef;
	struct step message;
	GByteArray *lists[MAX_LISTS];
};

static bool is_a(const bt_field_class *class, bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

static bool fits(const bt_field_class *class, const struct field *field, struct step *step)
{
	if (field->kind == FIELD_STR)
		return is_a(class, BT_FIELD_CLASS_TYPE_STRING);
	if (field_is_list(field)) {
		if (!is_a(class, BT_FIELD_CLASS_TYPE_ARRAY))
			return false;
		class = bt_field_class_array_borrow_element_field_class_const(class);
	}
	step->is_signed = is_a(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
	return is_a(class, BT_FIELD_CLASS_TYPE_INTEGER);
}

static bool find_member(const bt_field_class *parent, const struct field *field, struct step *step)
{
	uint64_t count = parent ? bt_field_class_structure_get_member_count(parent) : 0;

	step->field = field;
	for (step->member = 0; step->member < count; step->member++) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(parent, step->member);

		if (!strcmp(bt_field_class_structure_member_get_name(member), field->name))
			return fits(
				bt_field_class_structure_member_borrow_field_class_const(member),
				field, step);
	}
	return false;
}

static struct field_map *make_field_map(const bt_event_class *class, const struct event_type *type,
					struct source *source)
{
	const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);
	const struct field *field;
	struct field_map *field_map;

	field_map = g_malloc0(sizeof(*field_map) + type->field_count * sizeof(struct step));
	field_map->event = g_malloc(sizeof(struct event) + type->record_size);
	event_init(field_map->event, type->id);
	field_map->event->source = source;
	for (field = type->fields; field->name; field++)
		field_map->count +=
			find_member(payload, field, &field_map->steps[field_map->count]);
	return field_map;
}

static void free_field_map(void *data)
{
	struct field_map *field_map = data;

	g_free(field_map->event);
	g_free(field_map);
}

struct decoder *decoder_new(const bt_stream_class *class, struct source *source)
{
	static const struct field vpid = { .name = "vpid", .kind = FIELD_INT };
	static const struct field writer = { .name = "writer", .kind = FIELD_INT };
	static const struct field pid_ns = { .name = "pid_ns", .kind = FIELD_INT };
	static const struct field message = { .name = "msg", .kind = FIELD_STR };
	const bt_field_class *context =
		bt_stream_class_borrow_event_common_context_field_class_const(class);
	struct decoder *decoder = g_new0(struct decoder, 1);

	decoder->field_maps = g_hash_table_new_full(NULL, NULL, NULL, free_field_map);
	decoder->has_vpid = find_member(context, &vpid, &decoder->vpid);
	decoder->has_writer = find_member(context, &writer, &decoder->writer) ||
			      find_member(context, &pid_ns, &decoder->writer);
	for (int i = 0; i < MAX_LISTS; i++)
		decoder->lists[i] = g_byte_array_new();

	for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
		const bt_event_class *event =
			bt_stream_class_borrow_event_class_by_index_const(class, i);
		const char *name = bt_event_class_get_name(event) ?: "";
		const struct event_type *type = event_type_named(name);

		if (!strcmp(name, "lttng_ust_tracef:event") &&
		    find_member(bt_event_class_borrow_payload_field_class_const(event), &message,
				&decoder->message))
			decoder->tracef = event;
		if (!type)
			continue;
		source->recorded[type->id] = true;
		g_hash_table_insert(decoder->field_maps, (void *)event,
				    make_field_map(event, type, source));
	}
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	for (int i = 0; i < MAX_LISTS; i++)
		g_byte_array_unref(decoder->lists[i]);
	g_hash_table_unref(decoder->field_maps);
	g_free(decoder);
}

static uint64_t number(const bt_field *value, const struct step *step)
{
	return step->is_signed ? (uint64_t)bt_field_integer_signed_get_value(value) :
				 bt_field_integer_unsigned_get_value(value);
}

/* libbabeltrace2 2.0 leaves an earlier event's text in a string that is empty. */
static const char *text(const bt_field *value)
{
	const char *found = bt_field_string_get_value(value);

	return bt_field_string_get_length(value) && strcmp(found, RDMA_ABSENT_TEXT) != 0 ? found :
											   "";
}

static void *list(const bt_field *array, const struct step *step, int64_t count, GByteArray *room)
{
	unsigned int size = step->field->size;

	if (count <= 0 || bt_field_array_get_length(array) != (uint64_t)count)
		return NULL;
	if (room->len < count * size)
		g_byte_array_set_size(room, count * size);
	for (int64_t i = 0; i < count; i++)
		store_number(
			room->data + i * size, size,
			number(bt_field_array_borrow_element_field_by_index_const(array, i), step));
	return room->data;
}

static const struct field_map *find_field_map(struct decoder *decoder, const bt_event_class *class)
{
	if (decoder->recent[1].class == class)
		return decoder->recent[1].field_map;
	if (decoder->recent[0].class != class) {
		decoder->recent[1] = decoder->recent[0];
		decoder->recent[0].class = class;
		decoder->recent[0].field_map = g_hash_table_lookup(decoder->field_maps, class);
	}
	return decoder->recent[0].field_map;
}

static uint64_t context_number(const bt_event *from, const struct step *step)
{
	return number(bt_field_structure_borrow_member_field_by_index_const(
			      bt_event_borrow_common_context_field_const(from), step->member),
		      step);
}

struct event *decode(struct decoder *decoder, const bt_event *from)
{
	const struct field_map *field_map =
		find_field_map(decoder, bt_event_borrow_class_const(from));
	const bt_field *payload = bt_event_borrow_payload_field_const(from);
	GByteArray **room = decoder->lists;
	struct event *event;

	if (!field_map)
		return NULL;
	event = field_map->event;
	for (const struct step *step = field_map->steps; step < field_map->steps + field_map->count;
	     step++) {
		const bt_field *value = bt_field_structure_borrow_member_field_by_index_const(
			payload, step->member);
		void *place = field_place(event, step->field);

		if (step->field->kind == FIELD_STR)
			*(const char **)place = text(value);
		else if (!field_is_list(step->field))
			store_number(place, step->field->size, number(value, step));
		else if (room < decoder->lists + MAX_LISTS)
			*(void **)place = list(value, step,
					       field_number(event, event->type->num_sge), *room++);
	}
	if (decoder->has_vpid)
		event->pid = context_number(from, &decoder->vpid);
	if (decoder->has_writer)
		event->writer = context_number(from, &decoder->writer);
	return event;
}

const char *decode_message(const struct decoder *decoder, const bt_event *from)
{
	if (bt_event_borrow_class_const(from) != decoder->tracef)
		return NULL;
	return text(bt_field_structure_borrow_member_field_by_index_const(
		bt_event_borrow_payload_field_const(from), decoder->message.member));
}
