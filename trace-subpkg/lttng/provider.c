// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* One LTTng provider. The build compiles this once per catalogue. */
#include <trace-subpkg/events/constants.h>

#include <libibverbs/trace_expand.h>

#include "module.h"
#include "writers.h"

/* From here on, errno is the name of a field. */
#undef errno

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints.h"

#undef RDMA_ENUM
#undef RDMA_SITE

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_SITE(provider, event, record, ...) \
	static void provider##_##event##_write(const void *e) \
	{ \
		if (lttng_ust_tracepoint_enabled(provider, event)) { \
			struct writer *writer = this_writer ?: writers_join(); \
			int saved = *writer->error; \
			\
			if (writer_enter(writer)) \
				lttng_ust_do_tracepoint(provider, event, e); \
			writer_leave(writer); \
			*writer->error = saved; \
		} \
	} \
	const struct backend_event provider##_##event##_entry = { \
		.name = #provider ":" #event, \
		.record_size = sizeof(struct provider##_##record), \
		.recording = &lttng_ust_tracepoint_##provider##___##event.state, \
		.write = provider##_##event##_write, \
	};
/* clang-format on */

#include RDMA_CATALOGUE
