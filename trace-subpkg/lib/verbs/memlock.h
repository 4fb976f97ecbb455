/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What tells whether a call failed for the memlock limit. Each keeps errno. */
#ifndef RDMA_TRACE_MEMLOCK_H
#define RDMA_TRACE_MEMLOCK_H

#include <stdint.h>

#include "shortage.h"

/* In bytes; absent if there is no limit. */
int64_t memlock_limit(void);
int64_t pinned_bytes(void);
int32_t memlock_exempt(void);

/* For the record of a call that has failed. */
#define DESCRIBE_MEMLOCK(e)                                                \
	((e)->memlock_limit = OR_ABSENT(!is_unwatched(), memlock_limit()), \
	 (e)->pinned = OR_ABSENT(!is_unwatched(), pinned_bytes()),         \
	 (e)->memlock_exempt = OR_ABSENT(!is_unwatched(), memlock_exempt()), DESCRIBE_SHORTAGE(e))

#endif
