/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds ranges that are read or written in many small pieces. */
#ifndef RDMA_TRACE_MODEL_PIECES_H
#define RDMA_TRACE_MODEL_PIECES_H

#include "model.h"

/* Before the send joins its queue. */
void pieces_note(struct connection *connection, const struct event *post);
/* Adds the last run to `long_runs`, if it is one. */
void pieces_end_run(struct pieces *pieces);

#endif
