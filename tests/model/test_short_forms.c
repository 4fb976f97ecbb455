// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whatever class an event is written in, it reads back with the values that it had. */
#include "tests/unit/unit.h"

#include "ctf/read/ring_layout.h"
#include "ctf/write/metadata.h"
#include "ctf/write/short_forms.h"

static const struct stream_layout *class;

static void append(GByteArray *payload, unsigned int size, uint64_t value)
{
	uint64_t room;

	store_number(&room, size, value);
	g_byte_array_append(payload, (const guint8 *)&room, size);
}

/* Each list has `entries` of its field's value. Returns the id of the class that was taken. */
static uint16_t round_trip(const struct event_type *type, const uint64_t *values, uint16_t entries)
{
	g_autoptr(GByteArray) payload = g_byte_array_new();
	struct drained event = { .id = type->id };
	g_autofree char *written = NULL;
	struct decoded decoded;
	size_t size;
	uint16_t id;

	for (int i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];

		if (field_is_list(field))
			append(payload, sizeof(entries), entries);
		for (int left = field_is_list(field) ? entries : 1; left; left--)
			append(payload, field->size, values[i]);
	}
	event.payload = (const char *)payload->data;
	event.size = payload->len;
	written = g_malloc(event.size + SHORT_FORM_SLACK);
	size = short_form_write(written, &event, &id);
	assert_true(id == type->id ? size == event.size : size < event.size);
	assert_ptr_equal(layout_decode(class, id, written, written + size, &decoded),
			 written + size);
	assert_ptr_equal(decoded.event->type, type);

	for (int i = 0; i < type->field_count; i++) {
		const struct field *field = &type->fields[i];
		uint64_t all = UINT64_MAX >> (64 - 8 * field->size);
		bool has_lists = field_number(decoded.event, type->num_sge) == entries;

		if (!field_is_list(field))
			assert_int_equal(field_number(decoded.event, field) & all, values[i] & all);
		for (int entry = 0; field_is_list(field) && has_lists && entry < entries; entry++)
			assert_int_equal(field_list_entry(decoded.event, field, entry),
					 values[i] & all);
	}
	return id;
}

/* The largest that the form holds. */
static void fill(const struct event_type *type, const struct short_form *form, uint16_t entries,
		 uint64_t *values)
{
	for (int i = 0; i < type->field_count; i++)
		values[i] = &type->fields[i] == type->num_sge ? entries :
			    form->fields[i].wanted	      ?:
								~form->fields[i].bits;
}

static void try_form(const struct event_type *type, const struct short_form *form)
{
	uint64_t values[MAX_RECORD_SIZE / sizeof(uint32_t)] = {};

	for (uint16_t entries = 0; entries <= UINT8_MAX + 1; entries++) {
		bool fits = !type->num_sge || entries <= UINT8_MAX;

		fill(type, form, entries, values);
		assert_int_equal(round_trip(type, values, entries), fits ? form->id : type->id);
	}
	for (int i = 0; i < type->field_count; i++) {
		for (int bit = 0; bit < 64; bit++) {
			const uint64_t power = UINT64_C(1) << bit;
			const uint64_t edges[] = { power - 1, power, -power, -power - 1 };

			fill(type, form, 1, values);
			for (size_t edge = 0; edge < G_N_ELEMENTS(edges); edge++) {
				values[i] = edges[edge];
				round_trip(type, values, 1);
			}
		}
	}
}

static void every_value_survives_every_form(void **state)
{
	static const uint8_t uuid[UUID_SIZE];
	g_autofree char *metadata = NULL;
	bool declared[EVENT_COUNT];
	int forms = 0;

	memset(declared, true, sizeof(declared));
	metadata = metadata_describe(NULL, uuid, declared);
	class = ring_layout_of(strstr(metadata, ring_stream_class))->classes;
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		for (const struct short_form *form = short_form_of(id); form; form = form->next) {
			try_form(event_type(id), form);
			forms++;
		}
	assert_true(forms > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_value_survives_every_form) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
