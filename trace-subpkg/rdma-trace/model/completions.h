/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_COMPLETIONS_H
#define RDMA_TRACE_MODEL_COMPLETIONS_H

#include "model.h"

void completions_feed(struct model *model, const struct event *event);
/* Ends the request that a completion is for, if the queue has it. */
bool completion_match(struct model *model, struct qp *qp, struct queue *queue,
		      const struct event *completion);

#endif
