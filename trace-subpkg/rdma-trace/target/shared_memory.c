// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "shared_memory.h"

#include <string.h>
#include <unistd.h>

#include <trace-subpkg/abi/stack.h>

#define PAGES_SEARCHED 2048
#define MOST_OF_ONE ((size_t)256 << 10)
#define MOST_OF_ALL ((size_t)4 << 20)

/* What tracing writes is no traffic. */
static bool may_carry_messages(const struct mapping *mapping)
{
	const char *path = mapping->path;

	return mapping->is_shared_data && path[0] == '/' && is_plain_data(mapping) &&
	       !strstr(path, "rdma-trace-") && !strstr(path, "rdma-core-trace") &&
	       !strstr(path, "ust-");
}

uint64_t shared_memory_digest(const struct target *target)
{
	g_autoptr(GArray) mappings = target->ops->mappings(target);
	size_t page_size = sysconf(_SC_PAGESIZE), total = 0;
	char *page = g_malloc(page_size);
	bool is_resident[PAGES_SEARCHED];
	uint64_t digest = 0;

	for (guint i = 0; i < mappings->len && total < MOST_OF_ALL; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		size_t pages = MIN((mapping->end - mapping->start) / page_size, PAGES_SEARCHED);
		size_t most = total + MOST_OF_ONE;

		if (!may_carry_messages(mapping) ||
		    !target->ops->resident(target, mapping->start, pages, is_resident))
			continue;
		for (size_t j = 0; j < pages && total < most; j++) {
			if (!is_resident[j] ||
			    !target_read(target, mapping->start + j * page_size, page, page_size))
				continue;
			digest = digest_of(digest, page, page_size);
			total += page_size;
		}
	}
	g_free(page);
	return digest;
}
