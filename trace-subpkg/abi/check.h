/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What `record --check`, its preload and the trace library agree on. */
#ifndef RDMA_TRACE_ABI_CHECK_H
#define RDMA_TRACE_ABI_CHECK_H

#include <stdbool.h>
#include <stdint.h>

/* Switches checking on. It holds the key of the digests, in hexadecimal. */
#define CHECK_VARIABLE "RDMA_CORE_TRACE_CHECK"
#define CHECK_KEY_DIGITS 32

enum change_kind {
	/* The pages stay, but may no longer be readable. */
	CHANGE_PROTECTS,
	CHANGE_UNMAPS,
	/* Only a look at the pages afterwards tells which have gone. */
	CHANGE_MAY_DISCARD,
	/* The same, where the range was not known before the call. */
	CHANGE_HAS_DISCARDED,
	/* The same, for whatever has been freed. It has no range. */
	CHANGE_TRIMS,
};

/* A call that changes the address space. */
struct memory_change {
	const char *call;
	enum change_kind kind;
	/* An end of 0 stands for that of the mapping at start. */
	uintptr_t start, end;
	/* The library's own, from before the call to after it. */
	uint64_t newest_region, shared;
};

/* They keep errno. */
struct memory_watcher {
	/* Returns whether after() is to be called if the call succeeds. */
	bool (*before)(struct memory_change *change);
	void (*after)(struct memory_change *change);
	void (*mapped_shared)(uintptr_t start);
};

/* The preload exports it under this name. Another layout takes another name. */
#define MEMORY_HOOKS rdma_core_trace_memory_hooks_2
struct memory_hooks {
	/* The library sets it. */
	const struct memory_watcher *watcher;
	/* Whether the range is glibc's allocator's, every release by that is seen, and no look-up has led past us. */
	bool (*guards)(uintptr_t start, uintptr_t end);
	/* Ours. Other hooks may have led the program's calls past it. */
	void *munmap;
};

#endif
