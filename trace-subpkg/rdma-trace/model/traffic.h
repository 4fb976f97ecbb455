/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_TRAFFIC_H
#define RDMA_TRACE_MODEL_TRAFFIC_H

#include "model.h"

/* Returns whether the event was for it alone. */
bool traffic_feed(struct model *model, const struct event *event);

#endif
