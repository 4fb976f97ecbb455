/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * rdma_tracepoint(), for upstream's call sites in the provider whose catalogue
 * RDMA_CATALOGUE names. A site passes its fields as arguments, so the record
 * is built once, and not in the fast path's stack frame.
 *
 * cmake/Sites.cmake defines WITHOUT_provider_event for a site that does not fit
 * the catalogue. Its arguments are then not compiled.
 */
#include <libibverbs/trace_expand.h>

#if TRACE_HAS_SITES
/* efa and hns keep the helpers of their call sites under this name. */
#define LTTNG_ENABLED

/* clang-format off */
/* A flag that is 1 pastes to a comma, which makes `yes` the second argument. */
#define RDMA_IF(flag, yes, no) RDMA_IF_(flag, yes, no)
#define RDMA_IF_(flag, yes, no) RDMA_SECOND(RDMA_COMMA_IF_##flag yes, no, )
#define RDMA_COMMA_IF_1 ,
#define RDMA_SECOND(...) RDMA_SECOND_(__VA_ARGS__)
#define RDMA_SECOND_(first, second, ...) second

#define RDMA_SITE_LEFT_OUT(...) do { } while (0)
#define RDMA_SITE_TAKEN(provider, event, ...) \
	do { \
		if (rdma_trace_wanted(provider, event)) \
			provider##_##event##_fire_fields(__VA_ARGS__); \
	} while (0)

#define rdma_tracepoint(provider, event, ...) \
	RDMA_IF(WITHOUT_##provider##_##event, RDMA_SITE_LEFT_OUT, RDMA_SITE_TAKEN) \
		(provider, event, __VA_ARGS__)

/*
 * The fields come as (type, a)(type, b)... Two macros take turns to consume
 * them, and the one left over at the end is pasted into an empty one.
 */
#define RDMA_LIST(first, fields) RDMA_LIST_(first fields)
#define RDMA_LIST_(...) RDMA_LIST__(__VA_ARGS__)
#define RDMA_LIST__(nothing, ...) __VA_ARGS__##_END
#define RDMA_PARAMETER(type, member) , type member RDMA_PARAMETER_
#define RDMA_PARAMETER_(type, member) , type member RDMA_PARAMETER
#define RDMA_PARAMETER_END
#define RDMA_PARAMETER__END
#define RDMA_MEMBER(type, member) , member RDMA_MEMBER_
#define RDMA_MEMBER_(type, member) , member RDMA_MEMBER
#define RDMA_MEMBER_END
#define RDMA_MEMBER__END

#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_FIELD(kind, type, member, extra, doc) (type, member)
#define RDMA_SITE(provider, event, record, level, doc, fields) \
	static RDMA_TRACE_OUT_OF_LINE void \
	provider##_##event##_fire_fields(RDMA_LIST(RDMA_PARAMETER, fields)) \
	{ \
		provider##_##event##_fire( \
			&(struct provider##_##record){ RDMA_LIST(RDMA_MEMBER, fields) }); \
	}
/* clang-format on */

#include RDMA_CATALOGUE

#undef RDMA_ENUM
#undef RDMA_FIELD
#undef RDMA_RECORD
#undef RDMA_SITE
#else
#define rdma_tracepoint(...)
#endif
