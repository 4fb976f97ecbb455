/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Memory that does not come from the host's malloc(). */
#ifndef RDMA_TRACE_PAGES_H
#define RDMA_TRACE_PAGES_H

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed, or NULL. */
static inline void *map_private(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

#endif
