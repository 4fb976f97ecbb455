// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "notes.h"

const char *notes_text(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key)) ?: "";
}

struct json_object *notes_entry(struct json_object *object, const char *key, size_t index)
{
	struct json_object *array = json_object_object_get(object, key);

	return json_object_is_type(array, json_type_array) ?
		       json_object_array_get_idx(array, index) :
		       NULL;
}

static void add(struct trace_totals *totals, struct json_object *notes)
{
	struct json_object *entry;

	g_ptr_array_add(totals->notes, notes);
	for (size_t i = 0; (entry = notes_entry(notes, "problems", i)); i++)
		g_ptr_array_add(totals->warnings, g_strdup(json_object_get_string(entry)));
	for (size_t i = 0; (entry = notes_entry(notes, "untraced", i)); i++)
		g_ptr_array_add(totals->warnings, g_strdup_printf("process %s was not traced: %s",
								  notes_text(entry, "pid"),
								  notes_text(entry, "reason")));
}

void notes_read_file(struct trace_totals *totals, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, NOTES_NAME, NULL);
	struct json_object *notes;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return;
	notes = json_object_from_file(path);
	if (notes)
		add(totals, notes);
	else
		g_ptr_array_add(
			totals->warnings,
			g_strdup_printf("%s is truncated or damaged, and was left out", path));
}

void notes_read_message(struct trace_totals *totals, const char *message)
{
	struct json_object *notes = NULL;

	if (g_str_has_prefix(message, NOTES_NAME " "))
		notes = json_tokener_parse(message + strlen(NOTES_NAME));
	if (notes)
		add(totals, notes);
}
