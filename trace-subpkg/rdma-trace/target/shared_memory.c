// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "shared_memory.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <trace-subpkg/abi/stack.h>

#define PAGES_SEARCHED 2048
#define MOST_OF_ONE ((size_t)256 << 10)
#define MOST_OF_ALL ((size_t)4 << 20)
/* In /proc/PID/pagemap. */
#define PAGE_PRESENT (UINT64_C(1) << 63)

/* Reading a device's registers is not safe, and what tracing writes is no traffic. */
static bool may_carry_messages(const struct mapping *mapping)
{
	const char *path = mapping->path;

	if (!mapping->is_shared_data || path[0] != '/' || strstr(path, "rdma-trace-") ||
	    strstr(path, "rdma-core-trace") || strstr(path, "ust-"))
		return false;
	if (g_str_has_prefix(path, "/dev/"))
		return g_str_has_prefix(path, "/dev/shm/") || g_str_has_prefix(path, "/dev/zero") ||
		       g_str_has_prefix(path, "/dev/hugepages/");
	return !g_str_has_prefix(path, "/sys/");
}

uint64_t shared_memory_digest(const struct target *target)
{
	g_autoptr(GArray) mappings = target->ops->mappings(target);
	int pagemap = openat(target->folder, "pagemap", O_RDONLY | O_CLOEXEC);
	size_t page_size = sysconf(_SC_PAGESIZE), total = 0;
	char *page = g_malloc(page_size);
	uint64_t digest = 0, entries[PAGES_SEARCHED];

	for (guint i = 0; i < mappings->len && total < MOST_OF_ALL; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		size_t pages = MIN((mapping->end - mapping->start) / page_size, PAGES_SEARCHED);
		size_t most = total + MOST_OF_ONE;

		if (!may_carry_messages(mapping) ||
		    pread64(pagemap, entries, pages * sizeof(*entries),
			    (off64_t)(mapping->start / page_size * sizeof(*entries))) !=
			    (ssize_t)(pages * sizeof(*entries)))
			continue;
		/* To read a page that is not resident would allocate it. */
		for (size_t j = 0; j < pages && total < most; j++) {
			if (!(entries[j] & PAGE_PRESENT) ||
			    !target_read(target, mapping->start + j * page_size, page, page_size))
				continue;
			digest = digest_of(digest, page, page_size);
			total += page_size;
		}
	}
	g_free(page);
	close(pagemap);
	return digest;
}
