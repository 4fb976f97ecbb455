// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <string.h>

#include <glib.h>

#include "text.h"

char *text_for_terminal(const char *text)
{
	GString *safe = g_string_new(NULL);

	while (*text) {
		gunichar c = g_utf8_get_char_validated(text, -1);

		/* Not printable either: the marks that reorder a line. */
		if (g_unichar_validate(c) && g_unichar_isprint(c)) {
			g_string_append_unichar(safe, c);
			text = g_utf8_next_char(text);
		} else {
			g_string_append_printf(safe, "\\x%02x", (unsigned char)*text++);
		}
	}
	return g_string_free(safe, FALSE);
}

char *text_for_shell(const char *text)
{
	static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_";

	if (*text && !text[strspn(text, plain)])
		return g_strdup(text);
	return g_shell_quote(text);
}

struct json_object *text_for_json(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_object_new_string(valid) : NULL;
}

void print_json(struct json_object *document)
{
	puts(json_object_to_json_string_ext(document, JSON_STYLE));
	json_object_put(document);
}

char *text_for_operand(const char *path)
{
	g_autofree char *safe = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);

	return text_for_shell(safe);
}

void put_count(struct json_object *object, const char *key, int64_t count)
{
	json_object_object_add(object, key, count < 0 ? NULL : json_object_new_int64(count));
}

void put_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text && *text ? text_for_json(text) : NULL);
}

int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}
