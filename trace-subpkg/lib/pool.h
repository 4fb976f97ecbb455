/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Memory for many items of one size, apart from the host's heap. There they would lie between the
 * provider's structures, which with hundreds of QPs costs every verb some cache misses. An item is
 * used again, and never unmapped. The caller locks.
 */
#ifndef RDMA_TRACE_POOL_H
#define RDMA_TRACE_POOL_H

#include <stddef.h>

struct pool {
	size_t size;
	/* Those that were given back, linked through their first words. */
	void *spare;
	/* What has never been used. */
	char *next, *end;
};

/* NULL if there is no memory. It is zeroed the first time, and then keeps all but its first word. */
void *pool_take(struct pool *pool);
void pool_give(struct pool *pool, void *item);

#endif
