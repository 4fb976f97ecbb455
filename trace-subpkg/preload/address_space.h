/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the two files of the preload of `record --check` share. */
#ifndef RDMA_TRACE_PRELOAD_ADDRESS_SPACE_H
#define RDMA_TRACE_PRELOAD_ADDRESS_SPACE_H

#include <stdbool.h>

#include "next.h"

#define EXPORTED __attribute__((visibility("default")))
#define NEXT_NAMED(name)                                                                \
	({                                                                              \
		static void *known;                                                     \
                                                                                        \
		__atomic_load_n(&known, __ATOMIC_RELAXED) ?: next_symbol(&known, name); \
	})
#define NEXT(name) ((typeof(name) *)NEXT_NAMED(#name))

/* Whether the program has taken one of our functions from a library's handle, and so passes us by. */
bool is_bypassed(void);

#endif
