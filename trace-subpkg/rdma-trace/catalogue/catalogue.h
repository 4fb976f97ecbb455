/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The event catalogue as a reader needs it: a record and a description per event. */
#ifndef RDMA_TRACE_CATALOGUE_CATALOGUE_H
#define RDMA_TRACE_CATALOGUE_CATALOGUE_H

#include <stdbool.h>
#include <stddef.h>

#include <libibverbs/trace_catalogue.h>
#include <trace-subpkg/newer_constants.h>

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_FIELD(kind, type, member, ...) type member;
#define RDMA_RECORD(provider, record, ...) struct provider##_##record { __VA_ARGS__ };
#define RDMA_SITE(...)
#include <trace-subpkg/events/readable.h>
#undef RDMA_RECORD
#undef RDMA_SITE

#define RDMA_RECORD(...)
#define RDMA_SITE(provider, event, ...) EVENT_##provider##_##event,
enum event_id {
#include <trace-subpkg/events/readable.h>
	EVENT_COUNT
};
#undef RDMA_ENUM
#undef RDMA_FIELD
#undef RDMA_RECORD
#undef RDMA_SITE
/* clang-format on */

#define EV(name) EVENT_rdma_core_verbs_##name
#define EV_CM(name) EVENT_rdma_core_cm_##name
#define EV_DUMP(name) EVENT_rdma_core_dump_##name
#define EV_UMAD(name) EVENT_rdma_core_umad_##name

enum field_kind {
	FIELD_STR,
	FIELD_INT,
	FIELD_HEX,
	FIELD_OPT,
	FIELD_OPT_HEX,
	FIELD_ENUM,
	FIELD_ERRNO,
	FIELD_ID,
	FIELD_SEQ,
	FIELD_SEQ_HEX,
};

struct label {
	const char *text;
	int64_t value;
};

struct field {
	const char *name;
	enum field_kind kind;
	uint16_t offset;
	/* Of the number, or of one entry of a list. */
	uint8_t size;
	bool is_signed;
	const char *enumeration;
	/* Ends with {}. */
	const struct label *labels;
};

struct event_type {
	enum event_id id;
	enum rdma_trace_level level;
	const char *provider, *name, *full_name;
	size_t record_size;
	/* Ends with {}. */
	const struct field *fields;
	/* Fields that many events have, or NULL. */
	const struct field *pid, *duration, *error, *num_sge;
	int field_count;
	/* Part of a state dump. */
	bool is_live;
	/* Only rdma-trace dump writes it. */
	bool is_dumped;
};

#define MAX_RECORD_SIZE 512

const struct event_type *event_type(enum event_id id);
/* NULL for another program's event, or one newer than this reader. */
const struct event_type *event_type_named(const char *full_name);
const struct field *event_type_field(const struct event_type *type, const char *name);
/* NULL if the value has no name. */
const char *field_label(const struct field *field, int64_t value);

static inline bool field_is_list(const struct field *field)
{
	return field->kind == FIELD_SEQ || field->kind == FIELD_SEQ_HEX;
}

static inline bool field_is_hex(const struct field *field)
{
	return field->kind == FIELD_HEX || field->kind == FIELD_OPT_HEX ||
	       field->kind == FIELD_SEQ_HEX || field->kind == FIELD_ID;
}

#endif
