/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The language of the event catalogue.
 *
 * A catalogue is a header with no guard that declares each event once:
 *
 *	RDMA_EVENT(rdma_core_rxe, post_send, DEBUG, "What happened.",
 *		F_STR(dev, "what the field means")
 *		F_INT(uint32_t, bytes, "..."))
 *
 * Every entry comes down to five primitives. A back end defines those and
 * includes the catalogue:
 *
 *	RDMA_RECORD(provider, record, members...)
 *		the structure that carries the fields of one or more events
 *	RDMA_SITE(provider, event, record, level, doc, fields...)
 *	RDMA_FIELD(kind, type, member, extra, doc)
 *	RDMA_ENUM(provider, name, labels...)
 *	RDMA_LABEL(text, value)
 *
 * The back ends are trace_expand.h (records, gates and USDT probes), the LTTng
 * module and `rdma-trace list`.
 */
#ifndef RDMA_TRACE_CATALOGUE_H
#define RDMA_TRACE_CATALOGUE_H

#include <errno.h>
#include <stdint.h>

#include <trace_config.h>

/* Goes up when a reader of the last version would misread a trace. */
#define RDMA_TRACE_FORMAT 1

/* A number that was not supplied. A string that was not is empty. */
#define RDMA_ABSENT (-1)
/* For an empty string in a trace, where babeltrace2 2.0 would show stale text. */
#define RDMA_ABSENT_TEXT "-"

/* LTTng's numbers. Upstream's events keep its default, DEBUG_LINE. */
enum rdma_trace_level {
	RDMA_LEVEL_WARNING = 4,
	RDMA_LEVEL_INFO = 6,
	RDMA_LEVEL_DEBUG_LINE = 13,
	RDMA_LEVEL_DEBUG = 14,
};

/* What lies at an address, from the most fit for registration to the least. */
enum rdma_trace_mapping {
	MAPPING_ANONYMOUS,
	MAPPING_FILE,
	MAPPING_READ_ONLY,
	MAPPING_DEVICE,
	MAPPING_NO_ACCESS,
	MAPPING_NONE,
};

/* clang-format off */
#define F_STR(name, doc)	RDMA_FIELD(STR, const char *, name, , doc)
#define F_INT(type, name, doc)	RDMA_FIELD(INT, type, name, , doc)
#define F_HEX(type, name, doc)	RDMA_FIELD(HEX, type, name, , doc)
/* These may be RDMA_ABSENT, so the type is signed and wider than the value. */
#define F_OPT(type, name, doc)	RDMA_FIELD(OPT, type, name, , doc)
#define F_OPT_HEX(name, doc)	RDMA_FIELD(OPT_HEX, int64_t, name, , doc)
#define F_ENUM(labels, name, doc) RDMA_FIELD(ENUM, int32_t, name, labels, doc)
/* An object's identity: 0 for none, RDMA_ABSENT for one that was not seen. */
#define F_ID(name, doc)		RDMA_FIELD(ID, int64_t, name, , doc)
/* A list. Its length is an expression on the record, e. */
#define F_SEQ(type, name, length, doc) \
	RDMA_FIELD(SEQ, const type *, name, (type, length), doc)
#define F_SEQ_HEX(type, name, length, doc) \
	RDMA_FIELD(SEQ_HEX, const type *, name, (type, length), doc)
/* The field is named errno, which C does not allow for a member. */
#define F_ERRNO RDMA_FIELD(ERRNO, int32_t, error, error, "why it failed")
#define F_DURATION F_OPT(int64_t, duration_ns, "how long the call took")

#define LABEL(constant) RDMA_LABEL(#constant, constant)
#define LABEL_ABSENT RDMA_LABEL("ABSENT", RDMA_ABSENT)

/* Only the likely ones: LTTng repeats the list in every event's metadata. */
#define RDMA_ERRNO_ENUM(provider) \
	RDMA_ENUM(provider, error, LABEL_ABSENT \
		LABEL(EPERM) LABEL(ENOENT) LABEL(EINTR) LABEL(EIO) \
		LABEL(EBADF) LABEL(EAGAIN) LABEL(ENOMEM) LABEL(EACCES) \
		LABEL(EFAULT) LABEL(EBUSY) LABEL(ENODEV) LABEL(EINVAL) \
		LABEL(EMFILE) LABEL(ENOSPC) LABEL(ENODATA) LABEL(EOPNOTSUPP) \
		LABEL(EADDRINUSE) LABEL(EADDRNOTAVAIL) LABEL(ENETUNREACH) \
		LABEL(ETIMEDOUT) LABEL(ECONNREFUSED) LABEL(EHOSTUNREACH))

#define RDMA_EVENT(provider, event, level, doc, ...) \
	RDMA_RECORD(provider, event, __VA_ARGS__) \
	RDMA_SITE(provider, event, event, RDMA_LEVEL_##level, doc, __VA_ARGS__)

/* An event with the fields of an earlier one, whose record it shares. */
#define RDMA_EVENT_LIKE(provider, event, record, level, doc, ...) \
	RDMA_SITE(provider, event, record, RDMA_LEVEL_##level, doc, __VA_ARGS__)

/*
 * A call is NAME when it succeeds and NAME_failed when it does not, because
 * LTTng gives each name one level. Each list of fields is in parentheses.
 */
#define RDMA_CALL(provider, call, doc, args, results, failure) \
	RDMA_RECORD(provider, call, RDMA_OPEN args F_DURATION \
		union { \
			struct { RDMA_OPEN results }; \
			struct { F_ERRNO RDMA_OPEN failure }; \
		};) \
	RDMA_CALL_LIKE(provider, call, call, doc, args, results, failure)

#define RDMA_CALL_LIKE(provider, call, record, doc, args, results, failure) \
	RDMA_SITE(provider, call, record, RDMA_LEVEL_INFO, doc, \
		  RDMA_OPEN args F_DURATION RDMA_OPEN results) \
	RDMA_SITE(provider, call##_failed, record, RDMA_LEVEL_WARNING, \
		  "`" #call "` failed.", \
		  RDMA_OPEN args F_DURATION F_ERRNO RDMA_OPEN failure)

/* A call that makes an object. A state dump repeats its event as LIVE. */
#define RDMA_CREATE(provider, call, live, doc, args, results, failure) \
	RDMA_CALL(provider, call, doc, args, results, failure) \
	RDMA_SITE(provider, live, call, RDMA_LEVEL_INFO, \
		  "In a state dump: an object that `" #call "` describes.", \
		  RDMA_OPEN args F_DURATION RDMA_OPEN results)

#define RDMA_OPEN(...) __VA_ARGS__

/* A USDT probe takes 12 arguments: up to 11 fields, and then the record. */
#define RDMA_PROBE(provider, event, record, ...) \
	RDMA_APPLY(STAP_PROBEV, provider, event, \
		   RDMA_AT_MOST_11(RDMA_REST(__VA_ARGS__)), record)
#define RDMA_APPLY(macro, ...) macro(__VA_ARGS__)
#define RDMA_REST(...) RDMA_REST_(__VA_ARGS__)
#define RDMA_REST_(first, ...) __VA_ARGS__
#define RDMA_AT_MOST_11(...) \
	RDMA_PICK(__VA_ARGS__, RDMA_FEW, RDMA_FEW, RDMA_FEW, RDMA_FEW, RDMA_FEW, \
		  RDMA_FEW, RDMA_FEW, RDMA_FEW, RDMA_FEW, RDMA_FEW, RDMA_FEW, )(__VA_ARGS__)
#define RDMA_PICK(a, b, c, d, e, f, g, h, i, j, k, twelfth, ...) \
	RDMA_SECOND(RDMA_IS_##twelfth, RDMA_FIRST_11, )
#define RDMA_IS_RDMA_FEW , RDMA_OPEN
#define RDMA_SECOND(...) RDMA_SECOND_(__VA_ARGS__)
#define RDMA_SECOND_(first, second, ...) second
#define RDMA_FIRST_11(a, b, c, d, e, f, g, h, i, j, k, ...) \
	a, b, c, d, e, f, g, h, i, j, k
/* clang-format on */

#endif
