/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Defines what trace_expand.h declared, and rdma_trace_sites[], the list of the
 * sites. One file of each library includes it.
 */
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT: the name is sys/sdt.h's */
#define SDT_USE_VARIADIC
#include <sys/sdt.h>

#include "trace_catalogue.h"
#include "trace_shim.h"

static const int rdma_trace_never;

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)

#define RDMA_FIELD(kind, type, member, extra, doc) , e->member
#define RDMA_SITE(provider, event, record, level, doc, ...) \
	__attribute__((used, section(".probes"))) \
	struct rdma_trace_site provider##_##event##_semaphore = { \
		.record_size = sizeof(struct provider##_##record), \
		.recording = &rdma_trace_never, \
		.name = #provider ":" #event, \
	}; \
	__attribute__((noinline)) \
	void provider##_##event##_fire(const struct provider##_##record *e) \
	{ \
		RDMA_PROBE(provider, event, e, __VA_ARGS__); \
		rdma_trace_write(&provider##_##event##_semaphore, e); \
	}
#include RDMA_CATALOGUE
#undef RDMA_SITE

#define RDMA_SITE(provider, event, ...) &provider##_##event##_semaphore,
static struct rdma_trace_site *const rdma_trace_sites[] __attribute__((unused)) = {
#include RDMA_CATALOGUE
	NULL
};
/* clang-format on */

#undef RDMA_ENUM
#undef RDMA_FIELD
#undef RDMA_RECORD
#undef RDMA_SITE
