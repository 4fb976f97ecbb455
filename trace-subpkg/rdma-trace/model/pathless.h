/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Joins connections of which a dump has only the kernel's view. */
#ifndef RDMA_TRACE_MODEL_PATHLESS_H
#define RDMA_TRACE_MODEL_PATHLESS_H

#include "model.h"

/* Two ends name each other's numbers, and their PSNs fit. Where two pairs fit as well, neither is joined. */
void join_pathless(struct model *model);

#endif
