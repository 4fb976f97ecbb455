/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue as LTTng's tracepoints. LTTng reads this file many times. */
/* clang-format off */
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "trace-subpkg/lttng/tracepoints.h"

#if !defined(RDMA_TRACEPOINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define RDMA_TRACEPOINTS_H

#include <lttng/tracepoint.h>

#define RDMA_RECORD(...)
#define RDMA_LABEL(text, value) lttng_ust_field_enum_value(text, value)
#define RDMA_ENUM(provider, name, ...) \
	LTTNG_UST_TRACEPOINT_ENUM(provider, name, LTTNG_UST_TP_ENUM_VALUES(__VA_ARGS__))
#define RDMA_SITE(provider, event, record, level, doc, ...) \
	LTTNG_UST_TRACEPOINT_EVENT(provider, event, \
		LTTNG_UST_TP_ARGS(const struct provider##_##record *, e), \
		LTTNG_UST_TP_FIELDS(__VA_ARGS__)) \
	LTTNG_UST_TRACEPOINT_LOGLEVEL(provider, event, level)

#define RDMA_FIELD(kind, type, member, extra, doc) FIELD_##kind(type, member, extra)
#define FIELD_STR(type, member, extra) \
	lttng_ust_field_string(member, *e->member ? e->member : RDMA_ABSENT_TEXT)
#define FIELD_INT(type, member, extra) lttng_ust_field_integer(type, member, e->member)
#define FIELD_HEX(type, member, extra) lttng_ust_field_integer_hex(type, member, e->member)
#define FIELD_OPT FIELD_INT
#define FIELD_OPT_HEX FIELD_HEX
#define FIELD_ID FIELD_HEX
#define FIELD_ENUM(type, member, labels) \
	lttng_ust_field_enum(LTTNG_UST_TRACEPOINT_PROVIDER, labels, type, member, e->member)
#define FIELD_ERRNO(type, member, labels) \
	lttng_ust_field_enum(LTTNG_UST_TRACEPOINT_PROVIDER, labels, type, errno, e->member)
#define FIELD_SEQ(type, member, list) \
	FIELD_LIST(lttng_ust_field_sequence, member, RDMA_OPEN list)
#define FIELD_SEQ_HEX(type, member, list) \
	FIELD_LIST(lttng_ust_field_sequence_hex, member, RDMA_OPEN list)
#define FIELD_LIST(...) FIELD_LIST_(__VA_ARGS__)
#define FIELD_LIST_(field, member, type, length) field(type, member, e->member, uint16_t, length)

#include RDMA_CATALOGUE

#endif

#include <lttng/tracepoint-event.h>
