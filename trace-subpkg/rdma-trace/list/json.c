// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace list --json */
#include "describe.h"
#include "text.h"

static struct json_object *labels_as_json(const struct label *label)
{
	struct json_object *labels = label ? json_object_new_object() : NULL;

	for (; label && label->text; label++)
		json_object_object_add(labels, label->text, json_object_new_int64(label->value));
	return labels;
}

static struct json_object *field_as_json(struct field_description field)
{
	struct json_object *object = json_object_new_object();

	json_object_object_add(object, "name", text_for_json(field.name));
	json_object_object_add(object, "type", text_for_json(field.type));
	json_object_object_add(object, "hex", json_object_new_boolean(field.hex));
	json_object_object_add(object, "optional", json_object_new_boolean(field.optional));
	json_object_object_add(object, "description", text_for_json(field.doc));
	json_object_object_add(object, "labels", labels_as_json(field.field->labels));
	json_object_object_add(object, "usdt_argument",
			       field.usdt_argument < 0 ? NULL :
							 json_object_new_int(field.usdt_argument));
	json_object_object_add(object, "usdt_offset", json_object_new_int(field.usdt_offset));
	return object;
}

static struct json_object *event_as_json(const struct event_type *type)
{
	struct json_object *event = json_object_new_object(), *fields = json_object_new_array();
	int i;

	for (i = 0; i < type->field_count; i++)
		json_object_array_add(fields, field_as_json(describe_field(type, i)));
	json_object_object_add(event, "name", text_for_json(type->full_name));
	json_object_object_add(event, "level", text_for_json(event_level(type)));
	json_object_object_add(event, "description", text_for_json(event_doc(type)));
	json_object_object_add(event, "usdt_record_argument",
			       json_object_new_int(event_record_argument(type)));
	json_object_object_add(event, "fields", fields);
	return event;
}

void print_as_json(const GPtrArray *events)
{
	struct json_object *document = json_object_new_object(), *list = json_object_new_array();
	guint i;

	for (i = 0; i < events->len; i++)
		json_object_array_add(list, event_as_json(events->pdata[i]));
	json_object_object_add(document, "format_version", json_object_new_int(RDMA_TRACE_FORMAT));
	json_object_object_add(document, "rdma_core_version", text_for_json(RDMA_TRACE_UPSTREAM));
	json_object_object_add(document, "events", list);
	print_json(document);
}
