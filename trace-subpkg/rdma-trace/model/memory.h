/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_MEMORY_H
#define RDMA_TRACE_MODEL_MEMORY_H

#include "model.h"

void memory_feed(struct model *model, const struct event *event);
void memory_invalidate(struct model *model, const struct qp *qp, const struct event *event,
		       int64_t rkey);
void memory_note_use(struct model *model, const struct process *process, const struct event *post,
		     enum direction direction);
/* Keeps the regions that a failed request names from being forgotten. */
void memory_suspect(struct model *model, const struct event *post);
bool memory_is_suspect(const struct model *model, const struct memory *memory);
void memory_release(struct model *model, struct memory *memory, const struct event *event);
void memory_clear(struct memory *memory);

#endif
