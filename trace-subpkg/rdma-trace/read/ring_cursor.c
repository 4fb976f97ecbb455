// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "ring/stream.h"
#include "ring_cursor.h"
#include "ring_layout.h"

/* Each stream of each rank has one, and each refill opens the file. */
#define BUFFER_SIZE (32 << 10)
#define NONSENSE "it holds bytes that are no event"

static void fail(struct ring_cursor *cursor, const char *why)
{
	cursor->error = why;
	cursor->item = RING_PART_ENDS;
}

/* Makes sure that the buffer has these bytes of the file. */
static bool load(struct ring_cursor *cursor, uint64_t offset, uint64_t size)
{
	const struct stream_file *file = part_file(cursor->part, cursor->file);
	size_t wanted = MAX(size, MIN(file->size, BUFFER_SIZE));
	ssize_t count;
	int fd;

	if (offset >= cursor->start && offset + size <= cursor->start + cursor->filled)
		return true;
	if (offset + size > file->size) {
		fail(cursor, NONSENSE);
		return false;
	}
	if (wanted > cursor->capacity) {
		cursor->capacity = wanted;
		cursor->buffer = g_realloc(cursor->buffer, cursor->capacity);
	}
	fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	count = fd < 0 ? -1 : pread(fd, cursor->buffer, cursor->capacity, offset);
	if (count < (ssize_t)size)
		fail(cursor, count < 0 ? g_strerror(errno) : "it has become shorter");
	if (fd >= 0)
		close(fd);
	cursor->start = offset;
	cursor->filled = MAX(count, 0);
	return !cursor->error;
}

static void begin_packet(struct ring_cursor *cursor)
{
	uint64_t offset = cursor->packet.offset + cursor->packet.size;
	struct packet *packet = &cursor->packet;

	if (cursor->packets == part_file(cursor->part, cursor->file)->packets) {
		cursor->item = RING_PART_ENDS;
		if (++cursor->file == cursor->part->files->len)
			return;
		offset = cursor->packets = cursor->start = cursor->filled = 0;
	}
	cursor->before = *packet;
	if (!load(cursor, offset, PACKET_HEADER_SIZE))
		return;
	if (!packet_parse(cursor->buffer + (offset - cursor->start), offset, false, packet)) {
		fail(cursor, NONSENSE);
		return;
	}
	if (!load(cursor, offset, packet->content_bits / 8))
		return;
	cursor->at = cursor->buffer + (offset - cursor->start) + PACKET_HEADER_SIZE;
	cursor->end = cursor->at - PACKET_HEADER_SIZE + packet->content_bits / 8;
	cursor->cycles = packet->begin;
	cursor->packets++;
	cursor->item = RING_PACKET_BEGINS;
}

void ring_cursor_begin(struct ring_cursor *cursor, const struct part *part)
{
	*cursor = (struct ring_cursor){ part };
	begin_packet(cursor);
}

struct event *ring_cursor_event(struct ring_cursor *cursor)
{
	const struct event_header *header = (const struct event_header *)cursor->at;
	struct event *event = NULL;

	cursor->at = ring_decode(cursor->part->folder->metadata->ring, header->id,
				 (const char *)(header + 1), cursor->end, &event);
	if (!cursor->at || !event)
		return NULL;
	event->pid = header->pid;
	return event;
}

void ring_cursor_next(struct ring_cursor *cursor)
{
	if (cursor->item == RING_PACKET_ENDS) {
		begin_packet(cursor);
	} else if (cursor->at == cursor->end) {
		cursor->item = RING_PACKET_ENDS;
		cursor->cycles = MAX(cursor->cycles, cursor->packet.end);
	} else if (!cursor->at ||
		   (size_t)(cursor->end - cursor->at) < sizeof(struct event_header)) {
		fail(cursor, NONSENSE);
	} else {
		/* An event has only the low half of its time. */
		cursor->cycles += (uint32_t)(((const struct event_header *)cursor->at)->time -
					     (uint32_t)cursor->cycles);
		cursor->item = RING_EVENT;
	}
}

void ring_cursor_clear(struct ring_cursor *cursor)
{
	g_free(cursor->buffer);
	*cursor = (struct ring_cursor){};
}
