// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "pages.h"
#include "pool.h"

#define STEP (32 << 10)

/* There only in a host that was built with LeakSanitizer. */
void __lsan_register_root_region(const void *begin, size_t size) __attribute__((weak));

void pool_give(struct pool *pool, void *item)
{
	*(void **)item = pool->spare;
	pool->spare = item;
}

void *pool_take(struct pool *pool)
{
	size_t step = MAX(STEP, pool->size);
	char *item = pool->spare;

	if (item) {
		pool->spare = *(void **)item;
		return item;
	}
	if ((size_t)(pool->end - pool->next) < pool->size) {
		item = map_private(step);
		if (!item)
			return NULL;
		pool->next = item;
		pool->end = item + step;
		/* It does not look in mapped memory, and would fail the host for what items point to. */
		if (__lsan_register_root_region)
			__lsan_register_root_region(item, step);
	}
	pool->next += pool->size;
	return pool->next - pool->size;
}
