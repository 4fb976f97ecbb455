/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which pages of the regions the program no longer has at their addresses. */
#ifndef RDMA_TRACE_CHECK_LOSSES_H
#define RDMA_TRACE_CHECK_LOSSES_H

#include "regions.h"

/* Connects to the preload, if that is there. */
void losses_prepare(void);
/* Says so, once, if it is not. */
void losses_need_hooks(void);
/* Whether the preload sees every call that could take this memory away. */
bool hooks_guard(struct range range);
/* For a range that could not be read: it may have gone in a way that no hook saw. */
void losses_look_for(struct range range);

/*
 * The number of a loss in the range, or 0. If it is at most `known`, `is_first_use` says whether
 * it has not been so before.
 */
uint32_t loss_in(struct region *region, struct range range, uint32_t known, bool *is_first_use);

#endif
