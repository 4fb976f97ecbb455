// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * LTTng writes the same streams in both formats, and only the metadata differs.
 * libbabeltrace2 knows CTF 2 only from 2.1, but a trace is often read on an older
 * machine than it was made on. Labels and log levels are left out: the readers
 * take them from the catalogue.
 */
#include <inttypes.h>
#include <string.h>

#include <json.h>

#include "ctf2.h"

struct translation {
	GString *text;
	char *uuid;
	/* The name of the present stream class's clock. */
	char *clock;
	bool in_packet_context;
	bool unsupported;
};

/* CTF 1.8 knows the fields that have a role by these names. */
static const struct role {
	const char *role, *name;
	bool is_time;
} roles[] = {
	{ "packet-magic-number", "magic" },
	{ "metadata-stream-uuid", "uuid" },
	{ "data-stream-class-id", "stream_id" },
	{ "data-stream-id", "stream_instance_id" },
	{ "default-clock-timestamp", "timestamp", true },
	{ "packet-end-default-clock-timestamp", "timestamp_end", true },
	{ "packet-content-length", "content_size" },
	{ "packet-total-length", "packet_size" },
	{ "packet-sequence-number", "packet_seq_num" },
	{ "discarded-event-record-counter-snapshot", "events_discarded" },
	{ "event-record-class-id", "id" },
};

/* These accept any value, since the file may hold anything. */
static struct json_object *get(struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

static size_t length_of(struct json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static struct json_object *item(struct json_object *array, size_t index)
{
	return index < length_of(array) ? json_object_array_get_idx(array, index) : NULL;
}

static const char *string(struct json_object *value)
{
	return json_object_get_string(value) ?: "";
}

static uint64_t number(struct json_object *object, const char *key)
{
	return json_object_get_uint64(get(object, key));
}

static bool has(struct json_object *object, const char *key, const char *value)
{
	return g_str_equal(string(get(object, key)), value);
}

/* The reader drops the underscore, which keeps a name from being a keyword. */
static char *identifier(struct json_object *name)
{
	return g_strcanon(g_strconcat("_", string(name), NULL),
			  G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

static const struct role *role_of(struct json_object *class)
{
	for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
		if (g_str_equal(string(item(get(class, "roles"), 0)), roles[i].role))
			return &roles[i];
	return NULL;
}

static char *member_name(const struct translation *t, struct json_object *member)
{
	const struct role *role = role_of(get(member, "field-class"));

	if (role && t->in_packet_context && g_str_equal(role->name, "timestamp"))
		return g_strdup("timestamp_begin");
	return role ? g_strdup(role->name) : identifier(get(member, "name"));
}

/* A length or a selector, which must be a member of the same structure. */
static struct json_object *locate(struct json_object *members, struct json_object *location)
{
	struct json_object *path = get(location, "path");
	const char *name = string(item(path, length_of(path) - 1));

	for (size_t i = 0; location && i < length_of(members); i++)
		if (has(item(members, i), "name", name))
			return item(members, i);
	return NULL;
}

static void add_reference(struct translation *t, struct json_object *members,
			  struct json_object *location)
{
	struct json_object *member = locate(members, location);
	g_autofree char *name = member_name(t, member);

	t->unsupported |= !member;
	g_string_append(t->text, name);
}

static void add_number(struct translation *t, struct json_object *class)
{
	const struct role *role = role_of(class);
	uint64_t bits = number(class, "length");

	if (has(class, "type", "fixed-length-floating-point-number")) {
		t->unsupported |= bits != 32 && bits != 64;
		g_string_append_printf(t->text, "floating_point { exp_dig = %d; mant_dig = %d;",
				       bits == 32 ? 8 : 11, bits == 32 ? 24 : 53);
	} else {
		g_string_append_printf(t->text, "integer { size = %" PRIu64 "; signed = %d;", bits,
				       has(class, "type", "fixed-length-signed-integer"));
	}
	if (role && role->is_time)
		g_string_append_printf(t->text, " map = clock.%s.value;", t->clock ?: "");
	g_string_append_printf(t->text, " align = %" PRIu64 "; byte_order = %s; }",
			       number(class, "alignment") ?: 1,
			       has(class, "byte-order", "big-endian") ? "be" : "le");
}

/* In CTF 1.8 a selector is an enumeration whose labels name the variant's options. */
static void add_selector(struct translation *t, struct json_object *class,
			 struct json_object *options)
{
	g_string_append(t->text, "enum : ");
	add_number(t, class);
	g_string_append(t->text, " {");
	for (size_t i = 0; i < length_of(options); i++) {
		struct json_object *ranges = get(item(options, i), "selector-field-ranges");

		for (size_t j = 0; j < length_of(ranges); j++)
			g_string_append_printf(
				t->text, " option%zu = %s ... %s,", i,
				json_object_to_json_string(item(item(ranges, j), 0)),
				json_object_to_json_string(item(item(ranges, j), 1)));
	}
	g_string_append(t->text, " }");
}

static struct json_object *options_chosen_by(struct json_object *members,
					     struct json_object *member)
{
	for (size_t i = 0; i < length_of(members); i++) {
		struct json_object *class = get(item(members, i), "field-class");

		if (locate(members, get(class, "selector-field-location")) == member)
			return get(class, "options");
	}
	return NULL;
}

static void add_field(struct translation *t, struct json_object *members, struct json_object *class,
		      const char *name);

static void add_structure(struct translation *t, struct json_object *class)
{
	struct json_object *members = get(class, "member-classes");

	g_string_append(t->text, "struct {\n");
	for (size_t i = 0; i < length_of(members); i++) {
		struct json_object *member = item(members, i), *field = get(member, "field-class");
		struct json_object *options = options_chosen_by(members, member);
		g_autofree char *name = member_name(t, member);

		/* An array of CTF 1.8 has no alignment of its own. */
		if (get(field, "element-field-class") && number(field, "minimum-alignment") > 8)
			g_string_append_printf(t->text, "struct { } align(%" PRIu64 ") pad%zu;\n",
					       number(field, "minimum-alignment"), i);
		if (options) {
			add_selector(t, field, options);
			g_string_append_printf(t->text, " %s;\n", name);
		} else {
			add_field(t, members, field, name);
		}
	}
	g_string_append_printf(t->text, "} align(%" PRIu64 ")",
			       number(class, "minimum-alignment") ?: 1);
}

static void add_variant(struct translation *t, struct json_object *members,
			struct json_object *class)
{
	struct json_object *options = get(class, "options");

	g_string_append(t->text, "variant <");
	add_reference(t, members, get(class, "selector-field-location"));
	g_string_append(t->text, "> {\n");
	for (size_t i = 0; i < length_of(options); i++) {
		g_autofree char *name = g_strdup_printf("option%zu", i);

		add_field(t, members, get(item(options, i), "field-class"), name);
	}
	g_string_append(t->text, "}");
}

static void add_type(struct translation *t, struct json_object *members, struct json_object *class)
{
	const char *type = string(get(class, "type"));

	t->unsupported |= get(class, "encoding") && !has(class, "encoding", "utf-8");
	if (g_str_has_prefix(type, "fixed-length-"))
		add_number(t, class);
	else if (g_str_equal(type, "null-terminated-string"))
		g_string_append(t->text, "string");
	else if (g_str_has_suffix(type, "-length-string"))
		g_string_append(t->text, "integer { size = 8; align = 8; encoding = UTF8; }");
	else if (g_str_has_suffix(type, "-length-blob"))
		g_string_append(t->text, "integer { size = 8; align = 8; }");
	else if (g_str_has_suffix(type, "-length-array"))
		add_type(t, members, get(class, "element-field-class"));
	else if (g_str_equal(type, "structure"))
		add_structure(t, class);
	else if (g_str_equal(type, "variant"))
		add_variant(t, members, class);
	else
		t->unsupported = true;
}

/* As in C, the lengths of arrays follow the name. */
static void add_field(struct translation *t, struct json_object *members, struct json_object *class,
		      const char *name)
{
	add_type(t, members, class);
	g_string_append_printf(t->text, " %s", name);
	for (; class; class = get(class, "element-field-class")) {
		const char *type = string(get(class, "type"));

		if (g_str_has_prefix(type, "static-length-")) {
			g_string_append_printf(t->text, "[%" PRIu64 "]", number(class, "length"));
		} else if (g_str_has_prefix(type, "dynamic-length-")) {
			g_string_append_c(t->text, '[');
			add_reference(t, members, get(class, "length-field-location"));
			g_string_append_c(t->text, ']');
		}
	}
	g_string_append(t->text, ";\n");
}

static void add_scope(struct translation *t, const char *name, struct json_object *class)
{
	if (!class)
		return;
	t->in_packet_context = g_str_equal(name, "packet.context");
	g_string_append_printf(t->text, "%s := ", name);
	add_type(t, NULL, class);
	g_string_append(t->text, ";\n");
}

static void add_setting(struct translation *t, const char *name, struct json_object *value)
{
	g_autofree char *escaped = g_strescape(string(value), NULL);

	if (value)
		g_string_append_printf(t->text,
				       json_object_is_type(value, json_type_int) ? "%s = %s;\n" :
										   "%s = \"%s\";\n",
				       name, escaped);
}

static void add_uuid(struct translation *t, const char *uuid)
{
	if (uuid && g_uuid_string_is_valid(uuid))
		g_string_append_printf(t->text, "uuid = \"%s\";\n", uuid);
}

static void read_preamble(struct translation *t, struct json_object *fragment)
{
	GString *uuid = g_string_new(NULL);

	t->unsupported |= number(fragment, "version") != 2 || get(fragment, "extensions");
	for (size_t i = 0; i < length_of(get(fragment, "uuid")); i++)
		g_string_append_printf(uuid,
				       i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x",
				       json_object_get_int(item(get(fragment, "uuid"), i)));
	g_free(t->uuid);
	t->uuid = g_string_free(uuid, false);
}

static void add_trace(struct translation *t, struct json_object *fragment)
{
	/* libbabeltrace2 works round a tracer's known bugs by its version. */
	static const char *const variables[] = { "hostname", "trace_name", "tracer_name",
						 "tracer_major", "tracer_minor" };

	g_string_append(t->text, "trace {\nmajor = 1;\nminor = 8;\nbyte_order = le;\n");
	add_uuid(t, t->uuid);
	add_scope(t, "packet.header", get(fragment, "packet-header-field-class"));
	g_string_append(t->text, "};\nenv {\n");
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		add_setting(t, variables[i], get(get(fragment, "environment"), variables[i]));
	g_string_append(t->text, "};\n");
}

static void add_clock(struct translation *t, struct json_object *fragment)
{
	g_autofree char *name = identifier(get(fragment, "id"));

	g_string_append_printf(t->text, "clock {\nname = \"%s\";\nabsolute = true;\n", name);
	add_uuid(t, string(get(fragment, "uid")));
	add_setting(t, "freq", get(fragment, "frequency"));
	add_setting(t, "offset_s", get(get(fragment, "offset-from-origin"), "seconds"));
	add_setting(t, "offset", get(get(fragment, "offset-from-origin"), "cycles"));
	g_string_append(t->text, "};\n");
}

static void add_stream(struct translation *t, struct json_object *fragment)
{
	g_free(t->clock);
	t->clock = identifier(get(fragment, "default-clock-class-id"));
	g_string_append_printf(t->text, "stream {\nid = %" PRIu64 ";\n", number(fragment, "id"));
	add_scope(t, "packet.context", get(fragment, "packet-context-field-class"));
	add_scope(t, "event.header", get(fragment, "event-record-header-field-class"));
	add_scope(t, "event.context", get(fragment, "event-record-common-context-field-class"));
	g_string_append(t->text, "};\n");
}

static void add_event(struct translation *t, struct json_object *fragment)
{
	g_string_append_printf(t->text, "event {\nid = %" PRIu64 ";\nstream_id = %" PRIu64 ";\n",
			       number(fragment, "id"), number(fragment, "data-stream-class-id"));
	add_setting(t, "name", get(fragment, "name"));
	add_scope(t, "context", get(fragment, "specific-context-field-class"));
	add_scope(t, "fields", get(fragment, "payload-field-class"));
	g_string_append(t->text, "};\n");
}

static const struct {
	const char *type;
	void (*add)(struct translation *t, struct json_object *fragment);
} fragments[] = {
	{ "preamble", read_preamble },	     { "trace-class", add_trace },
	{ "clock-class", add_clock },	     { "data-stream-class", add_stream },
	{ "event-record-class", add_event },
};

/* False if it is damaged. */
static bool add_fragment(struct translation *t, const char *json)
{
	struct json_object *fragment = json_tokener_parse(json);
	bool known = has(fragment, "type", "field-class-alias");

	t->unsupported |= known;
	for (size_t i = 0; !known && i < G_N_ELEMENTS(fragments); i++) {
		known = has(fragment, "type", fragments[i].type);
		if (known)
			fragments[i].add(t, fragment);
	}
	json_object_put(fragment);
	return known;
}

enum ctf2_result ctf2_translate(const char *json, GString *text)
{
	g_auto(GStrv) pieces = g_strsplit(json + 1, (char[]){ CTF2_SEPARATOR, 0 }, 0);
	struct translation t = { text };
	char **piece = pieces;

	while (*piece && add_fragment(&t, *piece))
		piece++;
	g_free(t.uuid);
	g_free(t.clock);
	if (t.unsupported)
		return CTF2_UNSUPPORTED;
	return *piece ? CTF2_DAMAGED : CTF2_WHOLE;
}
