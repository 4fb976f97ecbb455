/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Each process's queue depth and throughput, in intervals of one length. */
#ifndef RDMA_TRACE_EXPORT_COUNTERS_H
#define RDMA_TRACE_EXPORT_COUNTERS_H

#include "spool.h"
#include "document.h"

struct counters *counters_new(struct document *document);
void counters_add(struct counters *counters, const struct step *step);
/* Frees it. */
void counters_finish(struct counters *counters);

#endif
