/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A field by its name, for code that serves several kinds of event:
 *
 *	NUMBER(event, qp_num)	TEXT(event, dev)	LIST(event, sge_lkey)
 *
 * The catalogue declares each name, so a wrong name or type does not compile.
 * The field errno goes by the name error. If the event is NULL or lacks the
 * field, the result is RDMA_ABSENT, "" or NULL.
 */
#ifndef RDMA_TRACE_CATALOGUE_FIELDS_H
#define RDMA_TRACE_CATALOGUE_FIELDS_H

#include "event.h"

/* The field of one name in each type of event, or NULL. */
struct field_name {
	const struct field *in[EVENT_COUNT];
};

/* clang-format off */
#define FIELD_NAME_STR(name) text_field_##name
#define FIELD_NAME_SEQ(name) list_field_##name
#define FIELD_NAME_SEQ_HEX FIELD_NAME_SEQ
#define FIELD_NAME_INT(name) number_field_##name
#define FIELD_NAME_HEX FIELD_NAME_INT
#define FIELD_NAME_OPT FIELD_NAME_INT
#define FIELD_NAME_OPT_HEX FIELD_NAME_INT
#define FIELD_NAME_ENUM FIELD_NAME_INT
#define FIELD_NAME_ERRNO FIELD_NAME_INT
#define FIELD_NAME_ID FIELD_NAME_INT

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wredundant-decls"
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_SITE(provider, event, record, level, doc, ...) __VA_ARGS__
#define RDMA_FIELD(kind, type, member, ...) extern struct field_name FIELD_NAME_##kind(member);
#include <trace-subpkg/events/readable.h>
#undef RDMA_ENUM
#undef RDMA_RECORD
#undef RDMA_SITE
#undef RDMA_FIELD
#pragma GCC diagnostic pop
/* clang-format on */

/* These two give a name to pass on, or to keep in a table. */
#define NUMBER_FIELD(name) (&number_field_##name)
#define TEXT_FIELD(name) (&text_field_##name)

#define NUMBER(event, name) number_in(event, &number_field_##name)
#define TEXT(event, name) text_in(event, &text_field_##name)
#define LIST(event, name) field_in(event, &list_field_##name)

static inline const struct field *field_in(const struct event *event, const struct field_name *name)
{
	return event && name ? name->in[event->type->id] : NULL;
}

static inline int64_t number_in(const struct event *event, const struct field_name *name)
{
	return field_number(event, field_in(event, name));
}

static inline const char *text_in(const struct event *event, const struct field_name *name)
{
	return field_text(event, field_in(event, name));
}

#endif
