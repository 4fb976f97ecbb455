// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "describe.h"

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_FIELD(kind, type, member, extra, doc) (doc),
#define RDMA_SITE(provider, event, record, level, doc, ...) \
	[EVENT_##provider##_##event] = (const char *const[]){ (doc), __VA_ARGS__ },
/* clang-format on */

/* For each event, its own and then its fields'. */
static const char *const *const docs[EVENT_COUNT] = {
#include <trace-subpkg/events/readable.h>
};

const char *event_doc(const struct event_type *type)
{
	return docs[type->id][0];
}

const char *event_level(const struct event_type *type)
{
	static const char *const names[] = { [RDMA_LEVEL_WARNING] = "WARNING",
					     [RDMA_LEVEL_INFO] = "INFO",
					     [RDMA_LEVEL_DEBUG_LINE] = "DEBUG_LINE",
					     [RDMA_LEVEL_DEBUG] = "DEBUG" };

	return names[type->level];
}

int event_record_argument(const struct event_type *type)
{
	return MIN(type->field_count, USDT_FIELDS);
}

struct field_description describe_field(const struct event_type *type, int index)
{
	const struct field *field = &type->fields[index];
	enum field_kind kind = field->kind;
	struct field_description description = {
		.name = field->name,
		.doc = docs[type->id][1 + index],
		.hex = field_is_hex(field),
		.optional = kind == FIELD_OPT || kind == FIELD_OPT_HEX || kind == FIELD_ID ||
			    field_label(field, RDMA_ABSENT),
		.field = field,
		.usdt_argument = index < USDT_FIELDS ? index : -1,
		.usdt_offset = 8 * index,
	};

	if (kind == FIELD_STR || field->labels)
		g_strlcpy(description.type, field->labels ? "enum" : "string",
			  sizeof(description.type));
	else
		snprintf(description.type, sizeof(description.type), "%sint%d%s",
			 field->is_signed ? "" : "u", 8 * field->size,
			 field_is_list(field) ? "[]" : "");
	return description;
}

char *usdt_place(const struct field_description *field)
{
	if (field->usdt_argument >= 0)
		return g_strdup_printf("arg%d", field->usdt_argument);
	return g_strdup_printf("arg%d+%d", USDT_FIELDS, field->usdt_offset);
}

char *type_in_words(const struct field_description *field)
{
	if (field->field->labels)
		return g_strconcat("enum ", field->field->enumeration, NULL);
	return g_strconcat(field->type, field->hex ? ", hex" : "",
			   field->optional ? ", optional" : "", NULL);
}
