/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue's events, as the ring writes them. */
#ifndef RDMA_TRACE_RING_EVENTS_H
#define RDMA_TRACE_RING_EVENTS_H

#include <trace-subpkg/backend.h>
#include <trace-subpkg/ring.h>

/* Ends with NULL. */
extern const struct backend_event *const ring_events[];

/*
 * Matches them with the recorder's, and returns how many of those that it wants
 * are laid out otherwise here. They also go to the other back end, if there is one.
 */
unsigned int ring_bind_events(struct ring_header *header, const struct backend *other);

/* With the objects locked. Between these two, live_* events describe that object. */
void ring_begin_object(uint16_t marker, int64_t id);
void ring_end_object(void);

#endif
