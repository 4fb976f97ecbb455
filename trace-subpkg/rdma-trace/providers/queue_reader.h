/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a provider's queues from a target, by the structures of this build's rdma-core. */
#ifndef RDMA_TRACE_PROVIDERS_QUEUE_READER_H
#define RDMA_TRACE_PROVIDERS_QUEUE_READER_H

#include "target/memory.h"

/* Counting stops here. */
#define MOST_ENTRIES 65536

struct queue_look {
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
	/* Of the first completion. */
	int16_t failed;
	/* The device has written to this CQ, and verbs have taken nothing from it. */
	bool is_untouched;
};

/* Each takes the address of the program's object. False if its queue cannot be told. */
struct queue_reader {
	bool (*sends)(const struct target *target, uintptr_t qp, bool details,
		      struct queue_look *to);
	bool (*receives)(const struct target *target, uintptr_t qp, bool details,
			 struct queue_look *to);
	bool (*cq)(const struct target *target, uintptr_t cq, bool details, struct queue_look *to);
	/* May be NULL. */
	bool (*srq)(const struct target *target, uintptr_t srq, bool details,
		    struct queue_look *to);
	/*
	 * Calls see() for each completion of a send that is in the CQ. NULL if a send stays
	 * in its queue until its completion is polled.
	 */
	bool (*unpolled_sends)(const struct target *target, uintptr_t cq,
			       void (*see)(uint32_t qp_num, void *data), void *data);
};

#endif
