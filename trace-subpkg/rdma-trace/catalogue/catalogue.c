// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <glib.h>

#include <trace-subpkg/events/constants.h>

#include "catalogue.h"

static struct event_type types[EVENT_COUNT];
static GHashTable *types_by_name;
/* "PROVIDER:NAME" to its labels. */
static GHashTable *enumerations;

static void add_type(struct event_type type, struct field *fields)
{
	struct field *field;

	for (field = fields; field->name; field++) {
		g_autofree char *key = g_strjoin(":", type.provider, field->enumeration, NULL);

		field->labels = g_hash_table_lookup(enumerations, key);
		if (field->kind == FIELD_ERRNO)
			field->name = "errno";
	}
	type.fields = fields;
	type.field_count = field - fields;
	type.pid = event_type_field(&type, "pid");
	type.duration = event_type_field(&type, "duration_ns");
	type.error = event_type_field(&type, "errno");
	type.num_sge = event_type_field(&type, "num_sge");
	type.is_live = g_str_has_prefix(type.name, "live_");
	type.is_dumped = g_str_equal(type.provider, "rdma_core_dump");
	types[type.id] = type;
	g_hash_table_insert(types_by_name, (char *)type.full_name, &types[type.id]);
}

/* clang-format off */
#define NUMBER(type, extra) .size = sizeof(type), .is_signed = (type)-1 < 1
#define LIST(type, extra) .size = sizeof(*(type)NULL)
#define SHAPE_STR(type, extra)
#define SHAPE_INT NUMBER
#define SHAPE_HEX NUMBER
#define SHAPE_OPT NUMBER
#define SHAPE_OPT_HEX NUMBER
#define SHAPE_ID NUMBER
#define SHAPE_ENUM(type, extra) NUMBER(type, extra), .enumeration = #extra
#define SHAPE_ERRNO SHAPE_ENUM
#define SHAPE_SEQ LIST
#define SHAPE_SEQ_HEX LIST

#define RDMA_RECORD(...)
#define RDMA_LABEL(text, value) { text, value },
#define RDMA_ENUM(provider, name, ...) { \
	static const struct label labels[] = { __VA_ARGS__ {} }; \
	g_hash_table_insert(enumerations, (char *)#provider ":" #name, (void *)labels); \
}
#define RDMA_FIELD(kind, type, member, extra, doc) \
	{ #member, FIELD_##kind, .offset = offsetof(record_type, member), SHAPE_##kind(type, extra) },
#define RDMA_SITE(provider, event, record, level, doc, ...) { \
	typedef struct provider##_##record record_type; \
	static struct field fields[] = { __VA_ARGS__ {} }; \
	G_STATIC_ASSERT(sizeof(record_type) <= MAX_RECORD_SIZE); \
	add_type((struct event_type){ EVENT_##provider##_##event, level, #provider, #event, \
				      #provider ":" #event, .record_size = sizeof(record_type) }, \
		 fields); \
}
/* clang-format on */

static void load(void)
{
	types_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	enumerations = g_hash_table_new(g_str_hash, g_str_equal);
#include <trace-subpkg/events/readable.h>
}

const struct event_type *event_type(enum event_id id)
{
	if (!types_by_name)
		load();
	return &types[id];
}

const struct event_type *event_type_named(const char *full_name)
{
	if (!types_by_name)
		load();
	return g_hash_table_lookup(types_by_name, full_name);
}

const struct field *event_type_field(const struct event_type *type, const char *name)
{
	const struct field *field;

	for (field = type->fields; field->name; field++)
		if (field->name[0] == name[0] && !strcmp(field->name, name))
			return field;
	return NULL;
}

const char *field_label(const struct field *field, int64_t value)
{
	const struct label *label;

	for (label = field->labels; label && label->text; label++)
		if (label->value == value)
			return label->text;
	return NULL;
}
