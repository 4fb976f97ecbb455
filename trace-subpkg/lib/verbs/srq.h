/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_SRQ_H
#define RDMA_TRACE_SRQ_H

#include "wrap.h"

void srq_keep(struct device *device, const void *key, const struct rdma_core_verbs_create_srq *e);
/* The most scatter entries that a request to the queue may have, or -1. */
int64_t srq_max_sge(const struct ibv_srq *srq);

#endif
