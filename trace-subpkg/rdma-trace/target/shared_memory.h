/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Ranks on one host talk through shared memory, where no queue shows that they move. */
#ifndef RDMA_TRACE_TARGET_SHARED_MEMORY_H
#define RDMA_TRACE_TARGET_SHARED_MEMORY_H

#include "target.h"

/* Of the first resident pages of each shared mapping, where a FIFO keeps its indices. */
uint64_t shared_memory_digest(const struct target *target);

#endif
