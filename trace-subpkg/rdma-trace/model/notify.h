/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODEL_NOTIFY_H
#define RDMA_TRACE_MODEL_NOTIFY_H

#include "model.h"

void notify_feed(struct model *model, const struct event *event);
/* Takes a get_async_event or an async_error. */
void notify_note_read(struct model *model, const struct event *event);

#endif
