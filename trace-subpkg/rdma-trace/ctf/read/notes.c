// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "files.h"
#include "notes.h"

const char *notes_text(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

uint64_t notes_count(struct json_object *object, const char *key)
{
	int64_t count = json_object_get_int64(json_object_object_get(object, key));

	return MAX(count, 0);
}

struct json_object *notes_entry(struct json_object *object, const char *key, size_t index)
{
	struct json_object *array = json_object_object_get(object, key);

	return json_object_is_type(array, json_type_array) ?
		       json_object_array_get_idx(array, index) :
		       NULL;
}

static struct json_object *parse(const char *text)
{
	struct json_object *notes = json_tokener_parse(text);

	if (json_object_is_type(notes, json_type_object))
		return notes;
	json_object_put(notes);
	return NULL;
}

struct json_object *notes_from_file(const char *path, struct trace_totals *totals)
{
	g_autoptr(GBytes) bytes = file_contents(path, totals);
	struct json_object *notes;

	if (!bytes || !g_bytes_get_size(bytes))
		return NULL;
	notes = parse(g_bytes_get_data(bytes, NULL));
	if (!notes)
		totals_warn(totals, "%s is truncated or damaged, and was left out", path);
	return notes;
}

struct json_object *notes_from_message(const char *message)
{
	return g_str_has_prefix(message, NOTES_NAME " ") ? parse(message + strlen(NOTES_NAME)) :
							   NULL;
}
