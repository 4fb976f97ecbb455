/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Queues that a program works on without verbs. Of their requests, only errors and samples are known. */
#ifndef RDMA_TRACE_MODEL_DIRECT_H
#define RDMA_TRACE_MODEL_DIRECT_H

#include "model.h"

/* True if the event is of no use to the rest of the model. */
bool direct_feed(struct model *model, const struct event *event);
/* A DCI is connected to whichever DCT its request names. The event has the request's target. */
void direct_aim(struct qp *qp, const struct event *event);
/* Takes the samples for the figures of the QPs that posted nothing through verbs. */
void direct_finish(struct model *model);

static inline bool is_aimed_dci(const struct connection *connection)
{
	return connection->qp->type == IBV_QPT_DRIVER && connection->qp->object.is_direct &&
	       attributes(connection)->dest_qp_num >= 0;
}

#endif
