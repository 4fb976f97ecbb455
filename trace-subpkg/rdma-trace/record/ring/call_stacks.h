/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The stacks of failures and of new objects: an event for each, and their frames in the notes. */
#ifndef RDMA_TRACE_RECORD_RING_CALL_STACKS_H
#define RDMA_TRACE_RECORD_RING_CALL_STACKS_H

#include "catalogue/payload.h"
#include "record/settings.h"

bool has_call_stack(const struct event_type *type);
void call_stacks_begin(const struct settings *settings);
/* The rdma_core_dump:call_stack of a record that has a stack, until the next call; or NULL. */
const struct drained *call_stack_event(const struct drained *record);
/* Brings the current notes' frames up to date, and waits that long for their names. */
void call_stacks_note(int64_t patience_us);
void call_stacks_end(void);

#endif
