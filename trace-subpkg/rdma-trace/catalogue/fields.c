// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fields.h"

/* C allows a definition without a value to be repeated, so each name is defined once. */
#pragma GCC diagnostic ignored "-Wredundant-decls"
/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_SITE(provider, event, record, level, doc, ...) __VA_ARGS__
#define RDMA_FIELD(kind, type, member, ...) struct field_name FIELD_NAME_##kind(member);
#include <trace-subpkg/events/readable.h>
#undef RDMA_SITE
#undef RDMA_FIELD

/* The names of each event's fields, in the catalogue's order. */
#define RDMA_SITE(provider, event, record, level, doc, ...) \
	[EVENT_##provider##_##event] = (struct field_name *const[]){ __VA_ARGS__ NULL },
#define RDMA_FIELD(kind, type, member, ...) &FIELD_NAME_##kind(member),
static struct field_name *const *const names[EVENT_COUNT] = {
#include <trace-subpkg/events/readable.h>
};
/* clang-format on */

static void __attribute__((constructor)) index_fields(void)
{
	for (int id = 0; id < EVENT_COUNT; id++)
		for (int i = 0; names[id][i]; i++)
			names[id][i]->in[id] = &event_type(id)->fields[i];
}
