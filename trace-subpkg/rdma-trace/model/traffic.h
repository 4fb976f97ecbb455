/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_TRAFFIC_H
#define RDMA_TRACE_MODEL_TRAFFIC_H

#include "model.h"

/* True if no other part of the model needs the event. */
bool traffic_feed(struct model *model, const struct event *event);

#endif
