/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Puts events into the packets of one CTF stream, in memory. No packet crosses a
 * page of its file: a write that a kill cuts short ends at a page, so whatever
 * reaches the file is whole packets.
 */
#ifndef RDMA_TRACE_CTF_WRITE_STREAM_H
#define RDMA_TRACE_CTF_WRITE_STREAM_H

#include "short_forms.h"

#define STREAM_PAGE 4096
/* The most that one call below adds. */
#define STREAM_STEP (2 * STREAM_PAGE)

struct event_header {
	uint16_t id;
	/* The low half. */
	uint32_t time;
	int32_t pid, tid;
	uint32_t writer;
} __attribute__((packed));

struct stream_count {
	uint64_t bytes, packets, events, lost;
};

/* Begins as zeroes, but for uuid and instance. A first count.packets of 1 says "earlier ones are gone". */
struct ctf_stream {
	const uint8_t *uuid;
	uint64_t instance;
	/* All that was added, and the part of it that is no longer in the buffer. */
	struct stream_count count, taken;
	/* Losses that no packet has yet. */
	uint64_t unreported;

	char *buffer;
	size_t capacity;
	/* Of the open packet: where it starts, and what it can still take. */
	char *packet;
	size_t room;
	uint64_t begin, time;
};

static inline size_t stream_buffered(const struct ctf_stream *stream)
{
	return stream->count.bytes - stream->taken.bytes;
}

static inline bool stream_has_room(const struct ctf_stream *stream, const struct drained *event)
{
	return sizeof(struct event_header) + event->size <= stream->room &&
	       event->time < stream->begin + INT32_MAX;
}

void stream_open_packet(struct ctf_stream *stream, uint64_t time, size_t room);
/* The buffer holds only whole packets after this. */
void stream_close_packet(struct ctf_stream *stream);

static inline void stream_add(struct ctf_stream *stream, const struct drained *event)
{
	size_t size = sizeof(struct event_header) + event->size;
	struct event_header *header;
	uint16_t id;

	if (!stream_has_room(stream, event))
		stream_open_packet(stream, event->time, size);
	if (event->time > stream->time)
		stream->time = event->time;
	header = (struct event_header *)(stream->buffer + stream_buffered(stream));
	size = sizeof(*header) + short_form_write((char *)(header + 1), event, &id);
	*header = (struct event_header){ id, stream->time, event->pid, event->tid, event->writer };
	stream->room -= size;
	stream->count.bytes += size;
	stream->count.events++;
}

/* Adds a packet with no events, which says that the stream went on until time. */
void stream_mark(struct ctf_stream *stream, uint64_t time);
/* Empties the buffer. If it was not written, the stream goes on without it, and counts the loss. */
void stream_take(struct ctf_stream *stream, bool written);

#endif
