/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Searches a target's heaps for structures that nothing known points to. */
#ifndef RDMA_TRACE_TARGET_SEARCH_H
#define RDMA_TRACE_TARGET_SEARCH_H

#include "target.h"

/* Gets the words from an address on. Returns whether the search is to go on. */
typedef bool words_visitor(uintptr_t address, const uintptr_t *words, size_t count, void *data);

/*
 * Goes through private anonymous memory that is resident, malloc's heaps first and then the
 * smaller mappings. False if the deadline, a g_get_monotonic_time(), cut it short.
 */
bool memory_search(const struct target *target, int64_t deadline, words_visitor *see, void *data);

#endif
