/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_SRQ_H
#define RDMA_TRACE_SRQ_H

#include "wrap.h"

/* The most scatter entries that a request to the queue may have, or -1. */
int64_t srq_max_sge(const struct ibv_srq *srq);

#endif
