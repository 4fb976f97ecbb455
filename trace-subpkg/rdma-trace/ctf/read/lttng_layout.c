// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "lttng_layout.h"
#include "packets.h"

/* The types of the packets' and events' headers. Only these are known to the cursor. */
static bool take_headers(struct layout_parser *p)
{
	static const char *const parts[] = {
		"size = 27; align = 1;",
		"size = 32; align = 8;",
		"size = 64; align = 8;",
		"unsigned long events_discarded;\n\tuint32_t cpu_id;\n};",
		"enum : uint5_t { compact = 0 ... 30, extended = 31 } id;",
		"} align(8);",
		"enum : uint16_t { compact = 0 ... 65534, extended = 65535 } id;",
		"} align(8);",
	};
	g_autoptr(GString) text = g_string_new("");
	const char *at;

	while (*p->line && !g_str_equal(*p->line, "stream {") && !g_str_equal(*p->line, "event {"))
		g_string_append_c(g_string_append(text, *p->line++), '\n');
	at = text->str;
	for (size_t i = 0; at && i < G_N_ELEMENTS(parts); i++)
		at = strstr(at, parts[i]);
	p->layout->packet_start = PACKET_HEADER_SIZE + sizeof(uint32_t);
	return at;
}

/* In bytes, for what is between an integer's braces. 0 unless it is plain. */
static unsigned int integer_size(const char *inside)
{
	for (unsigned int size = 1; inside && size <= 8; size *= 2) {
		g_autofree char *start = g_strdup_printf("size = %u; align = 8; ", 8 * size);

		if (g_str_has_prefix(inside, start) && !strstr(inside, "byte_order"))
			return size;
	}
	return 0;
}

/* Returns its name, with any brackets. Free it. */
static char *take_integer(struct layout_parser *p, unsigned int *size)
{
	g_autofree char *declaration = layout_take_between(p, "\t\tinteger { ", ";");
	const char *name = declaration ? strstr(declaration, " } _") : NULL;

	*size = integer_size(declaration);
	return name && *size ? g_strdup(name + strlen(" } _")) : NULL;
}

static bool parse_context(struct layout_parser *p, struct stream_layout *class)
{
	unsigned int size;
	g_autofree char *name = take_integer(p, &size);

	if (!name)
		return false;
	if (g_str_equal(name, "vpid") && size == sizeof(int32_t))
		class->pid_offset = class->context_size;
	/* An inode's number of 32 bits, which come first in this byte order. */
	if (g_str_equal(name, "pid_ns") && size >= sizeof(uint32_t))
		class->writer_offset = class->context_size;
	if (g_str_equal(name, "procname[17]"))
		size *= 17;
	else if (strchr(name, '['))
		return false;
	class->context_size += (int)size;
	return true;
}

static bool parse_stream(struct layout_parser *p)
{
	g_autofree char *id = layout_take_between(p, "\tid = ", ";");
	struct stream_layout *class = layout_add_class(p->layout, id);

	if (!class)
		return false;
	if (layout_take(p, "\tevent.header := struct event_header_compact;"))
		class->header = HEADER_COMPACT;
	else if (!layout_take(p, "\tevent.header := struct event_header_large;"))
		return false;
	if (!layout_take(p, "\tpacket.context := struct packet_context;"))
		return false;
	if (layout_take(p, "\tevent.context := struct {"))
		while (!layout_take(p, "\t};"))
			if (!parse_context(p, class))
				return false;
	return layout_take(p, "};");
}

static bool parse_enumeration(struct layout_parser *p, struct event_layout *event_layout,
			      unsigned int size)
{
	g_autofree char *name = NULL;

	while (*p->line && g_str_has_prefix(*p->line, "\t\t\t\""))
		p->line++;
	name = layout_take_between(p, "\t\t} _", ";");
	return name && size && layout_add_field(event_layout, name, size, 0);
}

/* A list is two fields: "_NAME_length", and "NAME[ __NAME_length ]". */
static bool parse_integer(struct layout_parser *p, struct event_layout *event_layout)
{
	unsigned int size, entry_size;
	g_autofree char *name = take_integer(p, &size);
	g_autofree char *list = NULL, *brackets = NULL;

	if (!name || strchr(name, '['))
		return false;
	if (*name != '_')
		return layout_add_field(event_layout, name, size, 0);
	list = take_integer(p, &entry_size);
	brackets = g_strdup_printf("[ _%s ]", name);
	if (!list || !g_str_has_suffix(list, brackets))
		return false;
	list[strlen(list) - strlen(brackets)] = 0;
	return layout_add_field(event_layout, list, entry_size, size);
}

static bool parse_field(struct layout_parser *p, struct event_layout *event_layout)
{
	g_autofree char *string = layout_take_between(p, "\t\tstring _", ";");
	g_autofree char *base =
		string ? NULL : layout_take_between(p, "\t\tenum : integer { ", " } {");

	if (string)
		return !strchr(string, '[') && layout_add_field(event_layout, string, 0, 0);
	return base ? parse_enumeration(p, event_layout, integer_size(base)) :
		      parse_integer(p, event_layout);
}

static bool parse_event(struct layout_parser *p)
{
	g_autofree char *name = layout_take_between(p, "\tname = \"", "\";");
	g_autofree char *id = layout_take_between(p, "\tid = ", ";");
	g_autofree char *class = layout_take_between(p, "\tstream_id = ", ";");
	struct event_layout *event_layout = layout_add_event(p->layout, class, id, name);

	g_free(layout_take_between(p, "\tloglevel = ", ";"));
	if (!event_layout || !layout_take(p, "\tfields := struct {"))
		return false;
	while (!layout_take(p, "\t};"))
		if (!parse_field(p, event_layout))
			return false;
	return layout_take(p, "};");
}

static bool parse(struct layout_parser *p)
{
	bool known = take_headers(p);

	while (known && *p->line) {
		if (layout_take(p, "stream {"))
			known = parse_stream(p);
		else
			known = layout_take(p, "") || (layout_take(p, "event {") && parse_event(p));
	}
	return known;
}

struct layout *lttng_layout_of(const char *text)
{
	return G_BYTE_ORDER == G_LITTLE_ENDIAN ? layout_of(text, parse) : NULL;
}
