/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Steps through the packets and events of one part of a ring's stream. It keeps no file open. */
#ifndef RDMA_TRACE_READ_RING_CURSOR_H
#define RDMA_TRACE_READ_RING_CURSOR_H

#include "traces.h"

enum ring_item {
	RING_PACKET_BEGINS,
	RING_EVENT,
	RING_PACKET_ENDS,
	RING_PART_ENDS,
};

struct ring_cursor {
	const struct part *part;
	/* What it stands at, and that item's time in cycles. */
	enum ring_item item;
	uint64_t cycles;
	struct packet packet, before;
	/* Why the part ends too early, or NULL. */
	const char *error;

	/* The file, its packets so far, and the bytes of it from `start` on. */
	guint file;
	uint64_t packets, start;
	char *buffer;
	size_t capacity, filled;
	const char *at, *end;
};

/* Stands at the first item. */
void ring_cursor_begin(struct ring_cursor *cursor, const struct part *part);
/* Decodes the event that it stands at, but for its source and time. NULL if it is not ours. */
struct event *ring_cursor_event(struct ring_cursor *cursor);
/* From an event, only after that. */
void ring_cursor_next(struct ring_cursor *cursor);
void ring_cursor_clear(struct ring_cursor *cursor);

#endif
