/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tells when work is pending and nothing completes. */
#ifndef RDMA_TRACE_RECORD_RING_IDLE_H
#define RDMA_TRACE_RECORD_RING_IDLE_H

#include "catalogue/payload.h"

/* Whether idle_add() needs to see this event. */
bool idle_watches(enum event_id id);
void idle_add(const struct drained *event);
void idle_end_writer(uint32_t writer);
/* For a loss, which may hide completions. */
void idle_restart(uint64_t time);

/* The time of the last completion, or of the post that ended a rest. 0 if nothing is pending. */
uint64_t idle_since(void);

#endif
