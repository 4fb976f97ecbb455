/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Keeps untrusted bytes as text: on a terminal, in a command and in JSON. */
#ifndef RDMA_TRACE_TEXT_H
#define RDMA_TRACE_TEXT_H

#include <json.h>

/* Writes control characters and invalid UTF-8 as \xNN. Free with g_free(). */
char *text_for_terminal(const char *text);
/* One word of a command to paste, quoted only if need be. Free with g_free(). */
char *text_for_shell(const char *text);
/* The same for a path, which must not be taken for an option either. */
char *text_for_operand(const char *path);
/* A JSON string, with U+FFFD for invalid UTF-8. NULL gives null. */
struct json_object *text_for_json(const char *text);

/* These two add a key, which is null for a negative count or an empty text. */
void put_count(struct json_object *object, const char *key, int64_t count);
void put_text(struct json_object *object, const char *key, const char *text);

/* Prints a document on standard output, and drops the reference to it. */
void print_json(struct json_object *document);

#define JSON_STYLE \
	(JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)
/* For g_ptr_array_sort() of texts. */
int by_text(const void *left, const void *right);

#endif
