/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a provider's queues from a target. */
#ifndef RDMA_TRACE_PROVIDERS_QUEUE_READER_H
#define RDMA_TRACE_PROVIDERS_QUEUE_READER_H

#include <libibverbs/trace_catalogue.h>

#include "target/objects.h"

/* Counting stops here. */
#define MOST_ENTRIES 65536

struct queue_look {
	/* A CQ's is -1 if it is not known how far it was polled. Without details it may be left 0. */
	int32_t count;
	/* How many of a CQ's entries are received messages. Counted only with details. */
	int32_t received;
	/* Any value that changes when an entry leaves the queue. */
	uint64_t mark;

	/* The rest starts out as -1, and may be left so unless details are asked for. */
	int32_t unfinished;
	/* Of the first unfinished send. An opcode is an enum ibv_wr_opcode. */
	int32_t opcode;
	uint64_t wr_id;
	/* Of that send, or of the first receive. */
	int64_t length;
	/* Of the send that was posted last. */
	int32_t last_opcode;
	/* Of the first unfinished send, or else of the last. */
	struct direct_target target;
	/* How many receives the queue can hold. */
	int32_t room;
	/* Of the first completion. */
	int16_t failed;
	/* The device has written to this CQ, and verbs have taken nothing from it. */
	bool is_untouched;
	/* Of a direct QP: estimates of all that was posted since its first look. */
	uint64_t requests, bytes;
};

/* False if the queue cannot be told. */
typedef bool queue_read(const struct target *target, const struct live_queue *queue, bool details,
			struct queue_look *to);

struct queue_reader {
	/* The last two may be NULL. */
	queue_read *sends, *cq, *receives, *srq;
	/*
	 * Calls see() for each completion of a send that is in the CQ. NULL if a send stays
	 * in its queue until its completion is polled.
	 */
	bool (*unpolled_sends)(const struct target *target, const struct live_queue *cq,
			       void (*see)(uint32_t qp_num, void *data), void *data);
	/* The ring with this index of a CQ or a send queue. NULL if the hardware fixes none. */
	bool (*ring)(const struct target *target, const struct live_queue *queue,
		     unsigned int index, struct direct_ring *to);
};

extern const struct queue_reader direct_queues, efa_queues, mlx5_queues, rxe_queues;

#endif
