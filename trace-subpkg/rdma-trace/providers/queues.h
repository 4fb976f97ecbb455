/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Reads a target's queues, and watches them to tell those that stand still from those that move. */
#ifndef RDMA_TRACE_PROVIDERS_QUEUES_H
#define RDMA_TRACE_PROVIDERS_QUEUES_H

#include "target/objects.h"

/* A QP's queues at one look. Each count may be RDMA_ABSENT. For a CQ, sends counts its entries. */
struct qp_depths {
	/* awaited counts the sends that the program is known to wait for. */
	int32_t sends, awaited, receives;
	/* Otherwise sends is a lower bound. */
	bool sends_are_exact;
	/* Unless sends is absent, it changes when a send finishes or is polled. */
	uint64_t mark;
	/* The program drives the QP without verbs. */
	bool bypasses_verbs;
	/* If so and it can be read: estimates of what it has posted, and where that goes. */
	bool is_sampled;
	uint64_t requests, bytes;
	struct direct_target target;
};

/* One for each of the objects' queues. Free with g_free(). */
struct qp_depths *queues_measure(const struct target *target, const struct live_objects *objects);

/* The digest changes when anything leaves a queue. False if none can be read. */
bool queues_digest(const struct target *target, const struct live_objects *objects,
		   uint64_t *digest);

struct queue_watch;

/* Takes the first look. objects must outlive the watch. */
struct queue_watch *queues_watch(const struct target *target, const struct live_objects *objects);
/* The same with no first look, for a target that cannot change. */
struct queue_watch *queues_watch_once(const struct target *target,
				      const struct live_objects *objects);
/* Call between the looks: an index can wrap to its old value, and then would seem still. */
void queues_sample(struct queue_watch *watch);
void queues_look_again(struct queue_watch *watch);
/*
 * Adds the queues of the objects that are in later too, which were read after the last look,
 * and the errors in their CQs. Says in missing which queues could not be read.
 */
void queues_finish(struct queue_watch *watch, const struct live_objects *later, FILE *capture,
		   GPtrArray *missing);
void queues_free(struct queue_watch *watch);

#endif
