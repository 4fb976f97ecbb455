/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Expands the catalogue that RDMA_CATALOGUE names (see trace_catalogue.h).
 * For each PROVIDER_EVENT it declares:
 *
 *	struct PROVIDER_EVENT		the record
 *	PROVIDER_EVENT_semaphore	the site, with its gate
 *	PROVIDER_EVENT_fire(&record)	the USDT probe, and the call to LTTng
 *	PROVIDER_EVENT_fire_copy(record)
 *
 * The last is for fast paths, where taking a local's address would bring in a
 * stack protector. Each member takes 8 bytes, so that a probe finds field N at
 * offset 8 * N.
 */
#include "trace_catalogue.h"
#include "trace_shim.h"

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_FIELD(kind, type, member, extra, doc) \
	type member __attribute__((aligned(8)));
#define RDMA_RECORD(provider, record, ...) \
	struct provider##_##record { __VA_ARGS__ };
#define RDMA_SITE(provider, event, record, ...) \
	RDMA_TRACE_HIDDEN extern struct rdma_trace_site provider##_##event##_semaphore; \
	RDMA_TRACE_HIDDEN void provider##_##event##_fire(const struct provider##_##record *e); \
	static RDMA_TRACE_OUT_OF_LINE void \
	provider##_##event##_fire_copy(struct provider##_##record e) \
	{ \
		provider##_##event##_fire(&e); \
	}
/* clang-format on */

#include RDMA_CATALOGUE

#undef RDMA_ENUM
#undef RDMA_FIELD
#undef RDMA_RECORD
#undef RDMA_SITE
