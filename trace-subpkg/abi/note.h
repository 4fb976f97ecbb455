/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds a loaded library's shim by its ELF note. */
#ifndef RDMA_TRACE_ABI_NOTE_H
#define RDMA_TRACE_ABI_NOTE_H

#include <link.h>

#include <libibverbs/trace_abi.h>

/* NULL if it has none that this build can serve. */
struct rdma_trace_shim *shim_in(const struct dl_phdr_info *object);

static inline bool shim_is_served(const struct rdma_trace_shim *shim)
{
	return shim->size <= RDMA_TRACE_SIZE;
}

#endif
