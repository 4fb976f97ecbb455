/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_PROVIDERS_H
#define RDMA_TRACE_MODEL_PROVIDERS_H

#include "model.h"

/* Returns whether the event was a provider's. */
bool providers_feed(struct model *model, const struct event *event);

#endif
