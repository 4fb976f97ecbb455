/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the QP that a sender was meant to name, where neither names the other rightly. */
#ifndef RDMA_TRACE_COUNTERPART_H
#define RDMA_TRACE_COUNTERPART_H

#include "inquiry.h"

/* NULL if no QP is likely to be it. */
const struct connection *find_counterpart(struct inquiry *q, const struct connection *sender);

#endif
