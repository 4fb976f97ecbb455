/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_PRELOAD_NEXT_H
#define RDMA_TRACE_PRELOAD_NEXT_H

#include <stdbool.h>

/* What dlsym(RTLD_NEXT, name) would give, if we could call it. It is remembered in `known`. */
void *next_symbol(void **known, const char *name);
/* What this library itself exports under the name, or NULL. */
void *own_symbol(const char *name);
bool is_same_name(const char *a, const char *b);

#endif
