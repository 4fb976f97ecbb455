/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The catalogue's events, as the ring writes them. */
#ifndef RDMA_TRACE_RING_EVENTS_H
#define RDMA_TRACE_RING_EVENTS_H

#include <libibverbs/trace_abi.h>
#include <trace-subpkg/backend.h>
#include <trace-subpkg/abi/ring.h>

struct ring_event_writer {
	/* Its switch is NULL while no recorder has the event. */
	struct backend_event backend;
	/* The same switch, or one that is always off. */
	const int *recording;
	uint16_t id;
	uint8_t pool;
	bool wants_stack;
	/* The period in which it last took a stack, and how many it took then. */
	uint32_t period, stacks;
	/* As RING_FIELD_SHAPE spells them. */
	const char *fields;
	/* Writes a record's fields, in at most RING_MAX_RECORD bytes. Returns their end. */
	char *(*put)(char *at, const void *record);
};

/* In the catalogue's order. Ends with NULL. */
extern const struct backend_event *const ring_events[];

static inline const struct ring_event_writer *ring_writer_of(const struct backend_event *event)
{
	return (const struct ring_event_writer *)event;
}

/*
 * Matches them with the recorder's, if there is one, and returns how many of those that it wants
 * are laid out otherwise here.
 */
unsigned int ring_bind_events(struct ring_header *header);

/* With the objects locked. Between these two, live_* events describe that object. */
void ring_begin_object(uint16_t marker, int64_t id);
void ring_end_object(void);
/* Whether the event is such a description, and so is meant for the ring alone. */
bool ring_is_describing(const struct ring_event_writer *event);

#endif
