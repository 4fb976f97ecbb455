/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue's events, as the ring writes them. */
#ifndef RDMA_TRACE_RING_EVENTS_H
#define RDMA_TRACE_RING_EVENTS_H

#include <libibverbs/trace_abi.h>
#include <trace-subpkg/backend.h>
#include <trace-subpkg/ring.h>

/* Writes a record's fields, with empty lists unless it fits. Returns their end. */
typedef char *ring_put_fn(char *at, const void *record, bool fits);

/* What rare events do beside being recorded. All may be NULL. Set before the first binding. */
struct ring_front {
	/* While this is nonzero they call wake first. */
	int *awake;
	void (*wake)(void);
	/* Those that the other back end has too. A site tests one word, so theirs are always open. */
	bool wakes_always;
	/* Those with a list of 0 or more are given to keep, whether anyone records or not. */
	int (*list_of)(const char *name);
	void (*keep)(int list, const char *name, const char *fields, ring_put_fn *put,
		     const void *record, bool fits);
};

RDMA_TRACE_HIDDEN extern struct ring_front ring_front;

/* Ends with NULL. */
extern const struct backend_event *const ring_events[];

/*
 * Matches them with the recorder's, if there is one, and returns how many of those that it wants
 * are laid out otherwise here. They also go to the other back end, if there is one.
 */
unsigned int ring_bind_events(struct ring_header *header, const struct backend *other);

/* With the objects locked. Between these two, live_* events describe that object. */
void ring_begin_object(uint16_t marker, int64_t id);
void ring_end_object(void);

#endif
