/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which failures set a flight recording off. */
#ifndef RDMA_TRACE_RECORD_RING_TRIGGER_H
#define RDMA_TRACE_RECORD_RING_TRIGGER_H

#include "catalogue/payload.h"

/* Every orderly shutdown flushes, and a real failure comes before its flushes. */
bool is_flush(const struct drained *failure);
/* named says that the user chose this failure, and so means even a probe. */
bool is_trigger(const struct drained *failure, bool named);
/* The same for failures of one call that have the same error. */
uint64_t failure_kind(const struct drained *failure);

#endif
