// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <string.h>

#include "ring_layout.h"

#define MAX_LISTS 3
#define MAX_LIST_SIZE 4096
#define MAX_ID 4096

/* Readers check the packets of a trace whose event header has LTTng's name. */
const char ring_stream_class[] =
	"typealias integer { size = 32; align = 8; map = clock.monotonic.value; } := time32;\n"
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;\n"
	"\n"
	"struct event_header_compact {\n"
	"\tu16 id;\n"
	"\ttime32 timestamp;\n"
	"};\n"
	"\n"
	"stream {\n"
	"\tid = 0;\n"
	"\tpacket.context := struct {\n"
	"\t\ttime64 timestamp_begin;\n"
	"\t\ttime64 timestamp_end;\n"
	"\t\tu64 content_size;\n"
	"\t\tu64 packet_size;\n"
	"\t\tu64 packet_seq_num;\n"
	"\t\tu64 events_discarded;\n"
	"\t};\n"
	"\tevent.header := struct event_header_compact;\n"
	"\tevent.context := struct {\n"
	"\t\ts32 _vpid;\n"
	"\t\ts32 _vtid;\n"
	"\t};\n"
	"};\n";

enum shape {
	NUMBER,
	TEXT,
	LIST
};

struct step {
	enum shape shape;
	/* Of the number, or of one entry. */
	unsigned int size;
	/* NULL if this reader does not know it. */
	const struct field *field;
};

struct plan {
	/* NULL if it is not one of ours. What the trace lacks stays absent in it. */
	struct event *event;
	GArray *steps;
};

struct ring_layout {
	struct plan plans[MAX_ID];
	bool declared[EVENT_COUNT];
	uint64_t lists[MAX_LISTS][MAX_LIST_SIZE / sizeof(uint64_t)];
};

struct parser {
	struct ring_layout *layout;
	/* The name of each enumeration to its size. */
	GHashTable *enumerations;
	char **line;
};

/* Takes the next line, if it is this one. */
static bool take(struct parser *p, const char *line)
{
	bool found = !g_strcmp0(*p->line, line);

	p->line += found;
	return found;
}

/* The same for a line with a value between two texts. Free the value. */
static char *take_between(struct parser *p, const char *before, const char *after)
{
	const char *rest =
		*p->line && g_str_has_prefix(*p->line, before) ? *p->line + strlen(before) : NULL;

	if (!rest || !g_str_has_suffix(rest, after))
		return NULL;
	p->line++;
	return g_strndup(rest, strlen(rest) - strlen(after));
}

/* In bytes, for a name such as u32x. 0 if it is none. */
static unsigned int integer_size(const char *name)
{
	char *rest;
	uint64_t bits = *name == 'u' || *name == 's' ? g_ascii_strtoull(name + 1, &rest, 10) : 0;

	if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
		return 0;
	return !*rest || g_str_equal(rest, "x") ? bits / 8 : 0;
}

static bool parse_enumeration(struct parser *p, const char *base)
{
	char *name;

	while (*p->line && g_str_has_prefix(*p->line, "\t\""))
		p->line++;
	name = take_between(p, "} := ", ";");
	if (name)
		g_hash_table_insert(p->enumerations, name, GUINT_TO_POINTER(integer_size(base)));
	return name;
}

static bool parse_field(struct parser *p, struct plan *plan)
{
	g_autofree char *list = take_between(p, "\t\tu16 __", "_length;");
	g_autofree char *ending = list ? g_strdup_printf("[ __%s_length ];", list) : g_strdup(";");
	g_autofree char *declaration = take_between(p, "\t\t", ending);
	char *name = declaration ? strstr(declaration, " _") : NULL;
	struct step step = { list ? LIST : NUMBER };

	if (!name)
		return false;
	*name = 0;
	if (!list && g_str_equal(declaration, "string"))
		step.shape = TEXT;
	step.size = integer_size(declaration) ?:
			    GPOINTER_TO_UINT(g_hash_table_lookup(p->enumerations, declaration));
	step.field = plan->event ? event_type_field(plan->event->type, name + strlen(" _")) : NULL;
	g_array_append_val(plan->steps, step);
	if (step.shape == TEXT)
		return !step.field || step.field->kind == FIELD_STR;
	return step.size &&
	       (!step.field || (step.field->kind != FIELD_STR && step.field->size == step.size &&
				field_is_list(step.field) == (step.shape == LIST)));
}

static bool parse_event(struct parser *p)
{
	g_autofree char *name = take_between(p, "\tname = \"", "\";");
	g_autofree char *digits = take_between(p, "\tid = ", ";");
	g_autofree char *level =
		take(p, "\tstream_id = 0;") ? take_between(p, "\tloglevel = ", ";") : NULL;
	const struct event_type *type = name ? event_type_named(name) : NULL;
	struct plan *plan;
	guint64 id;

	if (!name || !digits || !level || !take(p, "\tfields := struct {") ||
	    !g_ascii_string_to_unsigned(digits, 10, 0, MAX_ID - 1, &id, NULL) ||
	    p->layout->plans[id].steps)
		return false;
	plan = &p->layout->plans[id];
	plan->steps = g_array_new(false, false, sizeof(struct step));
	if (type) {
		plan->event = g_malloc(sizeof(struct event) + type->record_size);
		event_init(plan->event, type->id);
		p->layout->declared[type->id] = true;
	}
	while (!take(p, "\t};"))
		if (!parse_field(p, plan))
			return false;
	return take(p, "};");
}

static bool parse(struct ring_layout *layout, const char *text)
{
	g_autoptr(GHashTable) enumerations =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
	struct parser p = { layout, enumerations, lines };

	while (*p.line) {
		g_autofree char *base = take_between(&p, "typealias enum : ", " {");

		if (base ? !parse_enumeration(&p, base) :
			   !take(&p, "") && !(take(&p, "event {") && parse_event(&p)))
			return false;
	}
	return true;
}

static void free_layout(struct ring_layout *layout)
{
	for (struct plan *plan = layout->plans; plan < layout->plans + MAX_ID; plan++) {
		g_free(plan->event);
		g_clear_pointer(&plan->steps, g_array_unref);
	}
	g_free(layout);
}

/* The texts are long and nearly always equal, so comparing them is quicker than a real hash. */
static guint length_of(const void *text)
{
	return strlen(text);
}

struct ring_layout *ring_layout_of(const char *text)
{
	static GHashTable *known;
	struct ring_layout *layout;

	known = known ?: g_hash_table_new(length_of, g_str_equal);
	layout = g_hash_table_lookup(known, text);
	if (layout || !g_str_has_prefix(text, ring_stream_class))
		return layout;
	layout = g_new0(struct ring_layout, 1);
	if (parse(layout, text + strlen(ring_stream_class)))
		g_hash_table_insert(known, g_strdup(text), layout);
	else
		g_clear_pointer(&layout, free_layout);
	return layout;
}

void ring_layout_declare(const struct ring_layout *layout, struct source *source)
{
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		source->recorded[id] |= layout->declared[id];
}

/* With a constant size, the compiler needs no call. */
static void copy_number(void *to, const char *from, unsigned int size)
{
	if (size == 8)
		memcpy(to, from, 8);
	else if (size == 4)
		memcpy(to, from, 4);
	else
		memcpy(to, from, size);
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
			       const struct event *event, void *room)
{
	uint16_t count;
	size_t size;

	if ((size_t)(end - at) < sizeof(count))
		return NULL;
	memcpy(&count, at, sizeof(count));
	at += sizeof(count);
	size = (size_t)count * step->size;
	if (size > (size_t)(end - at) || size > MAX_LIST_SIZE)
		return NULL;
	if (event && step->field)
		*(void **)field_place(event, step->field) =
			room && count && count == field_number(event, event->type->num_sge) ?
				memcpy(room, at, size) :
				NULL;
	return at + size;
}

const char *ring_decode(struct ring_layout *layout, unsigned int id, const char *at,
			const char *end, struct event **event)
{
	const struct plan *plan = id < MAX_ID ? &layout->plans[id] : NULL;
	unsigned int lists = 0;

	if (!plan || !plan->steps)
		return NULL;
	*event = plan->event;
	for (guint i = 0; at && i < plan->steps->len; i++) {
		const struct step *step = &g_array_index(plan->steps, struct step, i);
		void *place = step->field ? field_place(plan->event, step->field) : NULL;

		if (step->shape == TEXT) {
			at = decode_text(at, end, place);
		} else if (step->shape == LIST) {
			at = decode_list(at, end, step, plan->event,
					 lists < MAX_LISTS ? layout->lists[lists++] : NULL);
		} else if (step->size > (size_t)(end - at)) {
			return NULL;
		} else {
			if (place)
				copy_number(place, at, step->size);
			at += step->size;
		}
	}
	return at;
}
