/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Watches a target's queues for a while, to tell those that stand still from those that move. */
#ifndef RDMA_TRACE_LIVE_QUEUES_H
#define RDMA_TRACE_LIVE_QUEUES_H

#include "objects.h"

struct queue_watch;

/* Takes the first look. objects must outlive the watch. */
struct queue_watch *queues_watch(const struct target *target, const struct live_objects *objects);
/* An index that wraps can be back where it was, so those that seem still get more looks. */
void queues_glance(struct queue_watch *watch);
void queues_look_again(struct queue_watch *watch);
/*
 * Adds the queues of the objects that are in later too, which were read after the last look,
 * and frees the watch. Says in missing which queues could not be read.
 */
void queues_finish(struct queue_watch *watch, const struct live_objects *later, FILE *sheet,
		   GPtrArray *missing);

#endif
