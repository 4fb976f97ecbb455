// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include <trace-subpkg/abi/ring.h>

#include "metadata.h"
#include "short_forms.h"
#include "ctf/read/ring_layout.h"

#define BOOT_ID "/proc/sys/kernel/random/boot_id"

/* u8 to u64 and s8 to s64, and the same with an x for hexadecimal. */
static void describe_integers(GString *out)
{
	for (int bits = 8; bits <= 64; bits += 8)
		for (int kind = 0; kind < 4; kind++)
			g_string_append_printf(out,
					       "typealias integer { size = %d; align = 8; "
					       "signed = %d; base = %d; } := %c%d%s;\n",
					       bits, kind & 1, kind & 2 ? 16 : 10,
					       kind & 1 ? 's' : 'u', bits, kind & 2 ? "x" : "");
}

static void describe_trace(GString *out, const char *host_name, const uint8_t *uuid)
{
	g_autofree char *host = g_strdup(host_name);

	g_string_append(out, "\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tuuid = \"");
	for (int i = 0; i < UUID_SIZE; i++)
		g_string_append_printf(out, "%s%02x", i >= 4 && i <= 10 && !(i % 2) ? "-" : "",
				       uuid[i]);
	g_string_append_printf(out,
			       "\";\n\tbyte_order = %s;\n"
			       "\tpacket.header := struct {\n"
			       "\t\tu32 magic;\n\t\tu8 uuid[16];\n"
			       "\t\tu32 stream_id;\n\t\tu64 stream_instance_id;\n\t};\n};\n\n"
			       "env {\n\ttracer_name = \"rdma-trace\";\n\thostname = \"%s\";\n};\n",
			       G_BYTE_ORDER == G_LITTLE_ENDIAN ? "le" : "be",
			       g_strdelimit(host, "\"\\\n", '_'));
}

/* Of a few tries, the one that was interrupted least. */
static int64_t epoch_offset(void)
{
	uint64_t narrowest = UINT64_MAX;
	int64_t offset = 0;

	for (int i = 0; i < 16; i++) {
		uint64_t before = ring_clock(false), width;
		struct timespec real;

		clock_gettime(CLOCK_REALTIME, &real);
		width = ring_clock(false) - before;
		if (width < narrowest) {
			narrowest = width;
			offset = real.tv_sec * INT64_C(1000000000) + real.tv_nsec - before -
				 width / 2;
		}
	}
	return MAX(offset, 0);
}

/* As LTTng's, so that the traces of one boot compare. */
static void describe_clock(GString *out, const struct trace_origin *origin)
{
	g_string_append(out, "\nclock {\n\tname = \"monotonic\";\n");
	if (origin->boot)
		g_string_append_printf(out, "\tuuid = \"%s\";\n", origin->boot);
	g_string_append_printf(
		out, "\tfreq = 1000000000;\n\toffset = %" PRId64 ";\n\tabsolute = true;\n};\n\n",
		origin->epoch_offset);
}

static char *integer_name(const struct field *field)
{
	return g_strdup_printf("%c%d%s", field->is_signed ? 's' : 'u', field->size * 8,
			       field_is_hex(field) ? "x" : "");
}

static char *type_name(const struct event_type *type, const struct field *field)
{
	if (field->kind == FIELD_STR)
		return g_strdup("string");
	if (field->labels)
		return g_strjoin("_", type->provider, field->enumeration,
				 field->is_signed ? NULL : "short", NULL);
	return integer_name(field);
}

static void describe_enumeration(GString *out, const struct event_type *type,
				 const struct field *field, GHashTable *known)
{
	g_autofree char *base = integer_name(field);
	char *name = type_name(type, field);

	if (!g_hash_table_add(known, name))
		return;
	g_string_append_printf(out, "\ntypealias enum : %s {\n", base);
	for (const struct label *label = field->labels; label->text; label++)
		if (field->is_signed || !((uint64_t)label->value >> 8 * field->size))
			g_string_append_printf(out, "\t\"%s\" = %" PRId64 ",\n", label->text,
					       label->value);
	g_string_append_printf(out, "} := %s;\n", name);
}

/*
 * form is NULL for the event in full. A reader takes one underscore off each name, which lets
 * a field be named as a keyword.
 */
static void describe_event(GString *out, const struct event_type *type,
			   const struct short_form *form, GHashTable *enumerations)
{
	g_autoptr(GString) fields = g_string_new("");

	for (int i = 0; i < type->field_count; i++) {
		const struct field *field = form ? &form->fields[i].field : &type->fields[i];
		g_autofree char *name = type_name(type, field);

		if (field->labels)
			describe_enumeration(out, type, field, enumerations);
		if (field_is_list(field))
			g_string_append_printf(
				fields, "\t\t%s __%s_length;\n\t\t%s _%s[ __%s_length ];\n",
				form ? "u8" : "u16", field->name, name, field->name, field->name);
		else
			g_string_append_printf(fields, "\t\t%s _%s;\n", name, field->name);
	}
	g_string_append_printf(out,
			       "\nevent {\n\tname = \"%s\";\n\tid = %d;\n\tstream_id = 0;\n"
			       "\tloglevel = %d;\n\tfields := struct {\n%s\t};\n};\n",
			       type->full_name, form ? form->id : type->id, type->level,
			       fields->str);
}

char *metadata_describe_from(const struct trace_origin *origin, const uint8_t *uuid,
			     const bool *declared)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GString *out = g_string_new("/* CTF 1.8 */\n\n");

	describe_integers(out);
	describe_trace(out, origin->host, uuid);
	describe_clock(out, origin);
	g_string_append(out, ring_stream_class);
	for (enum event_id id = 0; id < EVENT_COUNT; id++) {
		if (!declared[id])
			continue;
		describe_event(out, event_type(id), NULL, known);
		for (const struct short_form *form = short_form_of(id); form; form = form->next)
			describe_event(out, event_type(id), form, known);
	}
	return g_string_free(out, FALSE);
}

char *metadata_describe(const char *other_host, const uint8_t *uuid, const bool *declared)
{
	struct trace_origin here = { other_host ?: g_get_host_name(), NULL, epoch_offset() };
	g_autofree char *boot = NULL;

	if (!other_host && g_file_get_contents(BOOT_ID, &boot, NULL, NULL) &&
	    g_uuid_string_is_valid(g_strchomp(boot)))
		here.boot = boot;
	return metadata_describe_from(&here, uuid, declared);
}
