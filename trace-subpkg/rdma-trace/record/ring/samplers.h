/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Samples the queues of recorded processes that work without verbs. Each has a subprocess. */
#ifndef RDMA_TRACE_RECORD_RING_SAMPLERS_H
#define RDMA_TRACE_RECORD_RING_SAMPLERS_H

#include "catalogue/payload.h"

/* Takes a direct_queue or live_direct_queue event. pid is its process's, as the recorder sees it. */
void samplers_add(const struct drained *event, pid_t pid);
/* Passes on the events that have come, with no time yet, and asks for those that are due. */
void samplers_collect(void (*add)(struct drained *event));
void samplers_end(void);

#endif
