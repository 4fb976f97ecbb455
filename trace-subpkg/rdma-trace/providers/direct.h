/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Queues that a program works on without verbs. direct_queues reads what direct_refresh() found. */
#ifndef RDMA_TRACE_PROVIDERS_DIRECT_H
#define RDMA_TRACE_PROVIDERS_DIRECT_H

#include "queue_reader.h"

/*
 * Reads all their rings. What it learns is kept for the next time, so a process has one target.
 * If there is a capture, the errors that are new go to it.
 */
void direct_refresh(const struct target *target, const struct live_objects *objects, FILE *capture);
/* Why a direct queue, or how far a CQ was polled, could not be read. */
const char *direct_obstacle(const struct live_queue *queue);

/* Calls see() for the requests in the blocks before end, the latest first, while it returns true. */
void direct_walk_back(const struct target *target, const struct direct_ring *qp, uint16_t end,
		      uint32_t blocks,
		      bool (*see)(const struct direct_request *request, uint16_t index, void *data),
		      void *data);

/* direct_errors.c. The first adds the errors that the rings of all CQs still hold, direct or not. */
void add_ring_errors(const struct target *target, const struct live_objects *objects,
		     FILE *capture);
void add_ring_error(const struct target *target, const struct live_objects *objects,
		    const struct live_queue *cq, const struct direct_completion *completion,
		    FILE *capture);

/* queues.c. NULL if there is none. */
const struct queue_reader *reader_of(const struct live_queue *queue);

#endif
