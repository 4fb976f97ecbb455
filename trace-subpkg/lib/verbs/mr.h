/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MR_H
#define RDMA_TRACE_MR_H

#include "wrap.h"

struct mr {
	struct object object;
	struct rdma_core_verbs_reg_mr e;
};

/* Fields that a kind of registration does not supply stay absent. */
struct rdma_core_verbs_reg_mr mr_event(const char *verb, int64_t pd);
void mr_keep(struct device *device, const void *key, const struct rdma_core_verbs_reg_mr *e);

#endif
