/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_ORDER_H
#define RDMA_TRACE_ORDER_H

#include "inquiry.h"

/* Sorts all that was found into findings, advice and notes, root cause first. */
void put_in_order(struct inquiry *q);

#endif
