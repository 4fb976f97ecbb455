// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "layout.h"

#define MAX_ID 4096

struct step {
	/* As for layout_add_field(). */
	unsigned int size, count_size;
	/* NULL if this reader does not know it. */
	const struct field *field;
	/* Whether it has fewer bytes than the field, and then its sign. */
	bool is_short, is_signed;
};

struct event_layout {
	/* NULL if it is not one of ours. What the trace lacks stays absent in it. */
	struct event *event;
	bool is_tracef;
	GArray *steps;
};

bool layout_take(struct layout_parser *p, const char *line)
{
	bool found = !g_strcmp0(*p->line, line);

	p->line += found;
	return found;
}

char *layout_take_between(struct layout_parser *p, const char *before, const char *after)
{
	const char *rest =
		*p->line && g_str_has_prefix(*p->line, before) ? *p->line + strlen(before) : NULL;

	if (!rest || !g_str_has_suffix(rest, after))
		return NULL;
	p->line++;
	return g_strndup(rest, strlen(rest) - strlen(after));
}

static void free_event_layout(void *data)
{
	struct event_layout *event_layout = data;

	if (!event_layout)
		return;
	g_free(event_layout->event);
	g_array_unref(event_layout->steps);
	g_free(event_layout);
}

static bool is_below(const char *digits, guint64 limit, guint64 *number)
{
	return digits && g_ascii_string_to_unsigned(digits, 10, 0, limit - 1, number, NULL);
}

struct stream_layout *layout_add_class(struct layout *layout, const char *id)
{
	guint64 number;

	if (!is_below(id, MAX_CLASSES, &number) || layout->classes[number].is_known)
		return NULL;
	layout->classes[number].pid_offset = RDMA_ABSENT;
	layout->classes[number].writer_offset = RDMA_ABSENT;
	layout->classes[number].is_known = true;
	return &layout->classes[number];
}

struct event_layout *layout_add_event(struct layout *layout, const char *class, const char *id,
				      const char *name)
{
	const struct event_type *type = name ? event_type_named(name) : NULL;
	guint64 stream, number;
	struct event_layout *event_layout;
	GPtrArray *event_layouts;

	if (!name || !is_below(class, MAX_CLASSES, &stream) || !is_below(id, MAX_ID, &number))
		return NULL;
	event_layouts = layout->classes[stream].event_layouts;
	if (number < event_layouts->len && event_layouts->pdata[number])
		return NULL;
	g_ptr_array_set_size(event_layouts, (int)MAX(event_layouts->len, number + 1));
	event_layouts->pdata[number] = event_layout = g_new0(struct event_layout, 1);
	event_layout->is_tracef = g_str_equal(name, "lttng_ust_tracef:event");
	event_layout->steps = g_array_new(false, false, sizeof(struct step));
	if (type) {
		event_layout->event = g_malloc(sizeof(struct event) + type->record_size);
		event_init(event_layout->event, type->id);
		layout->classes[stream].declared[type->id] = true;
	}
	return event_layout;
}

bool layout_add_short_field(struct event_layout *event_layout, const char *name, unsigned int size,
			    unsigned int count_size, bool is_signed)
{
	const struct field *field =
		event_layout->event ? event_type_field(event_layout->event->type, name) : NULL;
	struct step step = { size, count_size, field, field && size && size < field->size,
			     is_signed };

	g_array_append_val(event_layout->steps, step);
	return !field || ((field->kind == FIELD_STR ? !size : size && size <= field->size) &&
			  field_is_list(field) == (count_size > 0));
}

bool layout_add_field(struct event_layout *event_layout, const char *name, unsigned int size,
		      unsigned int count_size)
{
	const GArray *steps = event_layout->steps;

	return layout_add_short_field(event_layout, name, size, count_size, false) &&
	       !g_array_index(steps, struct step, steps->len - 1).is_short;
}

static void free_layout(struct layout *layout)
{
	for (int i = 0; i < MAX_CLASSES; i++)
		g_ptr_array_unref(layout->classes[i].event_layouts);
	g_free(layout);
}

/* The texts are long and nearly always equal, so comparing them is quicker than a real hash. */
static guint length_of(const void *text)
{
	return strlen(text);
}

struct layout *layout_of(const char *text, bool (*parse)(struct layout_parser *p))
{
	static GHashTable *known;
	g_auto(GStrv) lines = NULL;
	struct layout *layout;

	known = known ?: g_hash_table_new(length_of, g_str_equal);
	layout = g_hash_table_lookup(known, text);
	if (layout)
		return layout;
	layout = g_new0(struct layout, 1);
	for (int i = 0; i < MAX_CLASSES; i++)
		layout->classes[i].event_layouts =
			g_ptr_array_new_with_free_func(free_event_layout);
	lines = g_strsplit(text, "\n", 0);
	if (parse(&(struct layout_parser){ layout, lines }))
		g_hash_table_insert(known, g_strdup(text), layout);
	else
		g_clear_pointer(&layout, free_layout);
	return layout;
}

/* With a constant size, the compiler needs no call. */
static inline uint64_t load_number(const char *at, const char *end, unsigned int size,
				   bool is_signed)
{
	unsigned int unused_bits = 64 - 8 * size;
	uint64_t value = 0;

	if (G_LIKELY(end - at >= (ptrdiff_t)sizeof(value)))
		memcpy(&value, at, sizeof(value));
	else
		memcpy(&value, at, size);
	if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
		value <<= unused_bits;
	return is_signed ? (uint64_t)((int64_t)value >> unused_bits) : value >> unused_bits;
}

static inline void decode_number(const char *at, const char *end, const struct step *step,
				 void *place)
{
	store_number(place, step->field->size, load_number(at, end, step->size, step->is_signed));
}

static const char *decode_text(const char *at, const char *end, const char **place)
{
	const char *zero = memchr(at, 0, end - at);

	if (zero && place)
		*place = strcmp(at, RDMA_ABSENT_TEXT) != 0 ? at : "";
	return zero ? zero + 1 : NULL;
}

/* room is NULL if there is none. */
static const char *decode_list(const char *at, const char *end, const struct step *step,
			       const struct event *event, char *room)
{
	uint64_t count;

	if ((size_t)(end - at) < step->count_size)
		return NULL;
	count = load_number(at, end, step->count_size, false);
	at += step->count_size;
	if (count > (size_t)(end - at) || count * step->size > (size_t)(end - at) ||
	    (step->field && count * step->field->size > MAX_LIST_SIZE))
		return NULL;
	if (!event || !step->field)
		return at + count * step->size;
	if (!count || count != field_number(event, event->type->num_sge))
		room = NULL;
	*(void **)field_place(event, step->field) = room;
	for (uint64_t i = 0; room && i < count; i++)
		decode_number(at + i * step->size, end, step, room + i * step->field->size);
	return at + count * step->size;
}

const char *layout_decode(const struct stream_layout *class, uint32_t id, const char *at,
			  const char *end, struct decoded *decoded)
{
	static uint64_t room[MAX_LISTS][MAX_LIST_SIZE / sizeof(uint64_t)];
	const struct event_layout *event_layout =
		id < class->event_layouts->len ? class->event_layouts->pdata[id] : NULL;
	unsigned int lists = 0;

	if (!event_layout)
		return NULL;
	*decoded = (struct decoded){ event_layout->event };
	for (guint i = 0; at && i < event_layout->steps->len; i++) {
		const struct step *step = &g_array_index(event_layout->steps, struct step, i);
		void *place = step->field ? field_place(event_layout->event, step->field) : NULL;

		if (!step->size) {
			at = decode_text(at, end, place);
		} else if (step->count_size) {
			const char *start = at;

			at = decode_list(at, end, step, event_layout->event,
					 lists < MAX_LISTS ? (char *)room[lists++] : NULL);
			if (at && event_layout->is_tracef) {
				decoded->message = start + step->count_size;
				decoded->message_size = at - decoded->message;
			}
		} else if (step->size > (size_t)(end - at)) {
			return NULL;
		} else {
			if (place)
				decode_number(at, end, step, place);
			at += step->size;
		}
	}
	return at;
}
