/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_LIFECYCLES_H
#define RDMA_TRACE_MODEL_LIFECYCLES_H

#include "model.h"

void lifecycles_feed(struct model *model, const struct event *event);
void lifecycles_finish(struct model *model);
void object_free(void *object);

#endif
