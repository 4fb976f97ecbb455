/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the catalogue says of an event, beyond what a reader needs. */
#ifndef RDMA_TRACE_DESCRIBE_H
#define RDMA_TRACE_DESCRIBE_H

#include <glib.h>

#include "catalogue/catalogue.h"

/* A USDT probe's first arguments are fields, and the next points to the record. */
#define USDT_FIELDS 11

struct field_description {
	const char *name, *doc;
	/* As in "uint32", "string", "enum" or "uint64[]". */
	char type[16];
	bool hex;
	/* Whether -1 means that there is no value. */
	bool optional;
	const struct field *field;
	/* -1 if a probe has to read it from the record. */
	int usdt_argument;
	int usdt_offset;
};

const char *event_doc(const struct event_type *type);
/* LTTng's name for its level. */
const char *event_level(const struct event_type *type);
int event_record_argument(const struct event_type *type);
struct field_description describe_field(const struct event_type *type, int index);

/* "arg3", or "arg11+96". Free with g_free(). */
char *usdt_place(const struct field_description *field);
/* "int64, hex, optional". Free with g_free(). */
char *type_in_words(const struct field_description *field);

/* The forms of `list`. Each takes an array of const struct event_type. */
void print_markdown(const GPtrArray *events);
void print_as_json(const GPtrArray *events);

#endif
