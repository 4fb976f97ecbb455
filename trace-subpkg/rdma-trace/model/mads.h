/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_MADS_H
#define RDMA_TRACE_MODEL_MADS_H

#include "model.h"

void mads_feed(struct model *model, struct process *process, const struct event *event);

#endif
