// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "packets.h"
#include "ring_layout.h"

/* Readers check the packets of a trace whose event header has LTTng's name. */
#define CLASS_START                                                                             \
	"typealias integer { size = 32; align = 8; map = clock.monotonic.value; } := time32;\n" \
	"typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time64;\n" \
	"\n"                                                                                    \
	"struct event_header_compact {\n"                                                       \
	"\tu16 id;\n"                                                                           \
	"\ttime32 timestamp;\n"                                                                 \
	"};\n"                                                                                  \
	"\n"                                                                                    \
	"stream {\n"                                                                            \
	"\tid = 0;\n"                                                                           \
	"\tpacket.context := struct {\n"                                                        \
	"\t\ttime64 timestamp_begin;\n"                                                         \
	"\t\ttime64 timestamp_end;\n"                                                           \
	"\t\tu64 content_size;\n"                                                               \
	"\t\tu64 packet_size;\n"                                                                \
	"\t\tu64 packet_seq_num;\n"                                                             \
	"\t\tu64 events_discarded;\n"                                                           \
	"\t};\n"                                                                                \
	"\tevent.header := struct event_header_compact;\n"                                      \
	"\tevent.context := struct {\n"                                                         \
	"\t\ts32 _vpid;\n"                                                                      \
	"\t\ts32 _vtid;\n"

/* Traces of the first release lack the writer. */
const char ring_stream_class[] = CLASS_START "\t\tu32 _writer;\n\t};\n};\n";

/* In bytes, for a name such as u32x. 0 if it is none. */
static unsigned int integer_size(const char *name)
{
	char *rest;
	uint64_t bits = *name == 'u' || *name == 's' ? g_ascii_strtoull(name + 1, &rest, 10) : 0;

	if (!bits || bits % 8 || bits > 64)
		return 0;
	return !*rest || g_str_equal(rest, "x") ? bits / 8 : 0;
}

/* `enumerations` gives the integer type of each by its name. */
static bool parse_enumeration(struct layout_parser *p, GHashTable *enumerations, const char *base)
{
	char *name;

	while (*p->line && g_str_has_prefix(*p->line, "\t\""))
		p->line++;
	name = layout_take_between(p, "} := ", ";");
	if (name)
		g_hash_table_insert(enumerations, name, g_strdup(base));
	return name;
}

static bool parse_field(struct layout_parser *p, GHashTable *enumerations,
			struct event_layout *event_layout)
{
	g_autofree char *short_list = layout_take_between(p, "\t\tu8 __", "_length;");
	g_autofree char *list =
		g_strdup(short_list) ?: layout_take_between(p, "\t\tu16 __", "_length;");
	g_autofree char *ending = list ? g_strdup_printf("[ __%s_length ];", list) : g_strdup(";");
	g_autofree char *type = layout_take_between(p, "\t\t", ending);
	char *name = type ? strstr(type, " _") : NULL;
	unsigned int size, count_size = short_list ? sizeof(uint8_t) : sizeof(uint16_t);
	const char *integer;

	if (!name)
		return false;
	*name = 0;
	integer = g_hash_table_lookup(enumerations, type) ?: type;
	size = integer_size(integer);
	return (size || (!list && g_str_equal(type, "string"))) &&
	       layout_add_short_field(event_layout, name + strlen(" _"), size,
				      list ? count_size : 0, *integer == 's');
}

static bool parse_event(struct layout_parser *p, GHashTable *enumerations)
{
	g_autofree char *name = layout_take_between(p, "\tname = \"", "\";");
	g_autofree char *id = layout_take_between(p, "\tid = ", ";");
	g_autofree char *class = layout_take_between(p, "\tstream_id = ", ";");
	g_autofree char *level = layout_take_between(p, "\tloglevel = ", ";");
	struct event_layout *event_layout = layout_add_event(p->layout, class, id, name);

	if (!event_layout || !level || !layout_take(p, "\tfields := struct {"))
		return false;
	while (!layout_take(p, "\t};"))
		if (!parse_field(p, enumerations, event_layout))
			return false;
	return layout_take(p, "};");
}

static bool parse(struct layout_parser *p)
{
	g_autoptr(GHashTable) enumerations =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct stream_layout *class = layout_add_class(p->layout, "0");

	p->layout->packet_start = PACKET_HEADER_SIZE;
	class->context_size = 2 * sizeof(int32_t);
	class->pid_offset = 0;
	if (layout_take(p, "\t\tu32 _writer;")) {
		class->writer_offset = class->context_size;
		class->context_size += sizeof(uint32_t);
	}
	if (!layout_take(p, "\t};") || !layout_take(p, "};"))
		return false;
	while (*p->line) {
		g_autofree char *base = layout_take_between(p, "typealias enum : ", " {");

		if (base ? !parse_enumeration(p, enumerations, base) :
			   !layout_take(p, "") &&
				    !(layout_take(p, "event {") && parse_event(p, enumerations)))
			return false;
	}
	return true;
}

struct layout *ring_layout_of(const char *text)
{
	return g_str_has_prefix(text, CLASS_START) ? layout_of(text + strlen(CLASS_START), parse) :
						     NULL;
}
