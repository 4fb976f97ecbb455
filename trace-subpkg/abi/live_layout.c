// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "live.h"

/* clang-format off */
#define RDMA_ENUM(...)
#define RDMA_RECORD(...)
#define RDMA_FIELD RING_FIELD_SHAPE
#define RDMA_SITE(provider, name, record, level, doc, ...) { #name, __VA_ARGS__ },
static const struct {
	const char *name, *fields;
} shapes[] = {
#include <trace-subpkg/events/verbs.h>
};
/* clang-format on */

uint32_t live_layout(void)
{
	uint32_t hash = sizeof(void *);

	for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++)
		if (!__builtin_strncmp(shapes[i].name, "live_", 5))
			hash = hash * 31 + ring_shape(shapes[i].fields);
	return hash;
}
