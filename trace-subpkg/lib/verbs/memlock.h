/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MEMLOCK_H
#define RDMA_TRACE_MEMLOCK_H

#include "sites.h"

/* Fills in what tells whether a registration failed for the memlock limit. */
void describe_memlock(struct rdma_core_verbs_reg_mr *e);

#endif
