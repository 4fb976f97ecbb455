/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds receives and reads that were pending together, and filled the same memory. */
#ifndef RDMA_TRACE_CHECK_ARRIVALS_H
#define RDMA_TRACE_CHECK_ARRIVALS_H

#include "queues.h"

/* `filled` is what the request wrote of its first entry, and `sum` what that holds now. */
void note_arrival(struct checked_cq *cq, const struct checked_qp *qp, const struct pending *request,
		  const struct piece *filled, uint64_t sum, uint64_t number);

#endif
