/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * NCCL's receiver posts a receive that has no buffer, and then writes a clear-to-send into the
 * sender's memory. The sender posts nothing before it has that. So a late rank has nothing unpolled,
 * and only such a receive shows who waits for it. Receives that are always posted show nothing.
 */
#ifndef RDMA_TRACE_MODEL_ON_DEMAND_H
#define RDMA_TRACE_MODEL_ON_DEMAND_H

#include "wait_graph.h"

/* Each is called before the connection counts the event. */
void demand_post(struct connection *receiver, const struct event *post);
void demand_complete(struct connection *receiver, const struct event *completion);

/* In a recording: each of its receives was posted so, and none of its process's can be missing. */
bool receives_on_demand(const struct connection *receiver);
/* Adds the waits that WAIT_ASKED or WAIT_ASKS stands for. */
void demand_add_waits(const struct model *model, struct wait_node *graph,
		      enum wait_evidence evidence);
/* In a dump: a receive of this kind was posted at both looks. And also: no message was under way. */
bool asks_for_message(const struct connection *receiver);
bool has_open_demand(const struct connection *receiver);

#endif
