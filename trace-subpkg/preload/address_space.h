/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the files of the preload of `record --check` share. */
#ifndef RDMA_TRACE_PRELOAD_ADDRESS_SPACE_H
#define RDMA_TRACE_PRELOAD_ADDRESS_SPACE_H

#include <stdbool.h>

#include <stddef.h>
#include <stdint.h>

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

extern void *__curbrk; /* NOLINT: glibc's name */

/* Not sbrk(0), which others may have patched. */
static inline char *heap_end(void)
{
	return __atomic_load_n(&__curbrk, __ATOMIC_RELAXED);
}

/* glibc's allocator makes its system calls where no preload sees them. Others call mmap() and its like. */
static inline bool has_glibc_allocator(void)
{
	return NEXT_NAMED("free") == NEXT_NAMED("__libc_free");
}

/* allocations.c. The first returns its memory. */
void *allocation_add(void *memory, size_t size);
void allocation_remove(void *memory, size_t size);
bool is_allocated(uintptr_t start, uintptr_t end);

#endif
