// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <glib.h>

#include "short_forms.h"

#define MOST_SIZES 6

/* In bytes, of an unsigned number. */
struct size {
	const char *field;
	uint8_t bytes;
};

/* In every form. A request of 16 MiB or more is written in full: those are few each second. */
static const struct size usual_sizes[] = { { "qp_num", 3 },
					   { "opcode", 1 },
					   { "status", 1 },
					   { "send_flags", 1 },
					   { "wc_flags", 1 },
					   { "length", 3 },
					   { "num_sge", 1 },
					   { "ah", 1 },
					   { "sge_addr", 6 },
					   { "sge_length", 3 },
					   {} };

#define REMOTE_MEMORY         \
	{ "remote_addr", 6 }, \
	{                     \
		"rkey", 4     \
	}
#define DATAGRAM                          \
	{ "ah", 8 }, { "remote_qpn", 3 }, \
	{                                 \
		"remote_qkey", 4          \
	}

/* An optional field that has no size, here or above, must be absent. */
static const struct {
	enum event_id id;
	struct size sizes[MOST_SIZES];
} rows[] = {
	{ EV(post_send), { REMOTE_MEMORY } },
	{ EV(post_send) },
	{ EV(post_send), { DATAGRAM } },
	{ EV(post_send), { DATAGRAM, REMOTE_MEMORY } },
	{ EV(post_recv) },
	{ EV(post_srq_recv) },
	{ EV(completion) },
	{ EV(completion), { { "byte_len", 3 } } },
	{ EV(completion), { { "byte_len", 3 }, { "src_qp", 3 } } },
};

static const struct short_form *first_forms[EVENT_COUNT];

static uint8_t size_in(const struct size *sizes, const struct field *field)
{
	while (sizes->field && !g_str_equal(sizes->field, field->name))
		sizes++;
	return sizes->bytes;
}

static struct short_field shorten(const struct field *field, const struct size *sizes)
{
	struct short_field made = { *field, field->size };
	uint8_t size = size_in(sizes, field) ?: size_in(usual_sizes, field);
	uint64_t all = UINT64_MAX >> (64 - 8 * field->size);

	g_assert(field->size == sizeof(uint32_t) || field->size == sizeof(uint64_t));
	if (size) {
		made.field.size = size;
		made.field.is_signed &= size == field->size;
		made.bits = all & ~(UINT64_MAX >> (64 - 8 * size));
	} else if (field->kind == FIELD_OPT || field->kind == FIELD_OPT_HEX) {
		/* In decimal, because babeltrace2 would show this byte's -1 as 0xFF. */
		made.field.kind = FIELD_OPT;
		made.field.size = 1;
		made.bits = made.wanted = all;
	}
	return made;
}

static __attribute__((noinline)) void make_forms(void)
{
	for (size_t row = G_N_ELEMENTS(rows); row--;) {
		const struct event_type *type = event_type(rows[row].id);
		struct short_form *form =
			g_malloc0(sizeof(*form) + (type->field_count + 1) * sizeof(*form->fields));

		for (int i = 0; i < type->field_count; i++)
			form->fields[i] = shorten(&type->fields[i], rows[row].sizes);
		form->id = EVENT_COUNT + row;
		form->next = first_forms[type->id];
		first_forms[type->id] = form;
	}
}

const struct short_form *short_form_of(enum event_id id)
{
	if (G_UNLIKELY(!first_forms[rows[0].id]))
		make_forms();
	return first_forms[id];
}

/* Returns false if the number does not fit. */
static inline bool write_number(char *to, const char *from, const struct short_field *field)
{
	uint32_t half;
	uint64_t value, stored;

	if (field->full_size == sizeof(value)) {
		memcpy(&value, from, sizeof(value));
	} else {
		memcpy(&half, from, sizeof(half));
		value = half;
	}
	stored = G_BYTE_ORDER == G_BIG_ENDIAN ? value << (64 - 8 * field->field.size) : value;
	memcpy(to, &stored, sizeof(stored));
	return (value & field->bits) == field->wanted;
}

/* Returns the size, or 0 if a value does not fit. */
static size_t write_form(char *start, const char *from, const struct short_form *form)
{
	char *to = start;

	for (const struct short_field *field = form->fields; field->field.name; field++) {
		uint16_t count = 1;

		if (field_is_list(&field->field)) {
			memcpy(&count, from, sizeof(count));
			if (count > UINT8_MAX)
				return 0;
			from += sizeof(count);
			*(uint8_t *)to++ = count;
		}
		for (; count; count--, from += field->full_size, to += field->field.size)
			if (!write_number(to, from, field))
				return 0;
	}
	return to - start;
}

size_t short_form_write(char *to, const struct drained *event, uint16_t *id)
{
	for (const struct short_form *form = short_form_of(event->id); form; form = form->next) {
		size_t size = write_form(to, event->payload, form);

		if (size) {
			*id = form->id;
			return size;
		}
	}
	*id = event->id;
	memcpy(to, event->payload, event->size);
	return event->size;
}
