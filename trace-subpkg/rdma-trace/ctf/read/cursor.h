/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Steps through the packets and events of one part of a stream. It keeps no file open. */
#ifndef RDMA_TRACE_CTF_READ_CURSOR_H
#define RDMA_TRACE_CTF_READ_CURSOR_H

#include "layout.h"
#include "traces.h"

#define NONSENSE "it holds bytes that are no event"

enum item {
	ITEM_PACKET_BEGINS,
	ITEM_EVENT,
	ITEM_PACKET_ENDS,
	ITEM_PART_ENDS,
};

struct cursor {
	const struct part *part;
	/* What it stands at, and that item's time in cycles. */
	enum item item;
	uint64_t cycles;
	struct packet packet, before;
	/* Why the part ends too early, or NULL. */
	const char *error;
	/* The packet ends too early, at bytes that are no event. */
	bool is_damaged;

	/* The file, its packets so far, and the bytes of it from `start` on. */
	guint file;
	uint64_t packets, start;
	/* The file's gaps so far, and where its next packet is. */
	guint gaps;
	uint64_t next;
	char *buffer;
	size_t capacity, filled;
	/* In the file: the event's context, and the end of the packet's events. */
	uint64_t at, end;
	/* Of the packet, and of the event. */
	const struct stream_layout *class;
	uint32_t id;
};

/* Stands at the first item. */
void cursor_begin(struct cursor *cursor, const struct part *part);
/* Decodes the event that it stands at, but for its source and time. All is NULL if that fails. */
struct decoded cursor_event(struct cursor *cursor);
/* From an event, only after that. */
void cursor_next(struct cursor *cursor);
void cursor_clear(struct cursor *cursor);

#endif
