// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cursor.h"

/* Each stream of each rank has one, and each refill opens the file. */
#define BUFFER_SIZE (32 << 10)
/* An event's header is at most an id of 16 bits, one of 32 and a whole time. */
#define LONGEST_HEADER 14
#define COMPACT_ID_BITS 5
/* No event begins with this many zero bytes, whether its header or its pid follows the id. */
#define ZEROES 8

static void fail(struct cursor *cursor, const char *why)
{
	cursor->error = why;
	cursor->item = ITEM_PART_ENDS;
}

/* The next packet may be sound again. */
static void give_up_packet(struct cursor *cursor)
{
	cursor->is_damaged = true;
	cursor->at = cursor->end;
}

/* Makes sure that the buffer has these bytes of the file. */
static bool load(struct cursor *cursor, uint64_t offset, uint64_t size)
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

static const char *loaded(const struct cursor *cursor, uint64_t offset)
{
	return cursor->buffer + (offset - cursor->start);
}

static void apply_gap(struct cursor *cursor)
{
	const GArray *gaps = part_file(cursor->part, cursor->file)->gaps;
	const struct gap *gap = gaps && cursor->gaps < gaps->len ?
					&g_array_index(gaps, struct gap, cursor->gaps) :
					NULL;

	if (!gap || gap->packet != cursor->packet.offset)
		return;
	cursor->gaps++;
	cursor->next = gap->next;
	cursor->is_damaged = gap->end < cursor->end;
	cursor->end = MAX(gap->end, cursor->at);
}

static void begin_packet(struct cursor *cursor)
{
	const struct layout *layout = cursor->part->folder->metadata->layout;
	uint64_t offset = cursor->next;
	struct packet *packet = &cursor->packet;

	if (cursor->packets == part_file(cursor->part, cursor->file)->packets) {
		cursor->item = ITEM_PART_ENDS;
		if (++cursor->file == cursor->part->files->len)
			return;
		offset = cursor->packets = cursor->start = cursor->filled = cursor->gaps = 0;
	}
	cursor->before = *packet;
	if (!load(cursor, offset, PACKET_HEADER_SIZE))
		return;
	if (!packet_parse(loaded(cursor, offset), offset, false, packet) ||
	    packet->content_bits / 8 < layout->packet_start ||
	    packet->stream_class >= MAX_CLASSES ||
	    !layout->classes[packet->stream_class].is_known) {
		fail(cursor, NONSENSE);
		return;
	}
	cursor->class = &layout->classes[packet->stream_class];
	cursor->at = offset + layout->packet_start;
	cursor->end = offset + packet->content_bits / 8;
	cursor->next = offset + packet->size;
	cursor->is_damaged = false;
	apply_gap(cursor);
	cursor->cycles = packet->begin;
	cursor->packets++;
	cursor->item = ITEM_PACKET_BEGINS;
}

void cursor_begin(struct cursor *cursor, const struct part *part)
{
	*cursor = (struct cursor){ part };
	begin_packet(cursor);
}

/* Zeroes decode as events, and the event before them may have lost its end to them. */
static bool are_zeroes(const char *bytes, size_t size)
{
	static const char zeroes[ZEROES];

	return size >= ZEROES ? !memcmp(bytes, zeroes, ZEROES) :
				size && !memcmp(bytes, zeroes, size);
}

struct decoded cursor_event(struct cursor *cursor)
{
	const struct stream_layout *class = cursor->class;
	uint64_t size = class->context_size, left = cursor->end - cursor->at;
	struct decoded decoded;

	/* LTTng's packets have megabytes, so load more only if the event needs it. */
	while (size <= left && load(cursor, cursor->at, size)) {
		const char *at = loaded(cursor, cursor->at), *next;

		size = MIN(left, cursor->start + cursor->filled - cursor->at);
		next = layout_decode(class, cursor->id, at + class->context_size, at + size,
				     &decoded);
		if (next && (size == left || at + size - next >= ZEROES)) {
			if (are_zeroes(next, at + size - next))
				break;
			if (decoded.event && class->pid_offset >= 0)
				memcpy(&decoded.event->pid, at + class->pid_offset,
				       sizeof(int32_t));
			if (decoded.event && class->writer_offset >= 0)
				memcpy(&decoded.event->writer, at + class->writer_offset,
				       sizeof(uint32_t));
			cursor->at += next - at;
			return decoded;
		}
		size = size == left ? left + 1 : MIN(2 * size + 1, left);
	}
	give_up_packet(cursor);
	return (struct decoded){};
}

static void end_packet(struct cursor *cursor)
{
	const struct packet *packet = &cursor->packet;

	cursor->item = ITEM_PACKET_ENDS;
	/* Damaged bytes may have been read as a time, so fall back to the packet's times. */
	cursor->cycles = MAX(cursor->is_damaged ? packet->begin : cursor->cycles, packet->end);
}

/* A header has only the low bits of the time, unless the highest id says that all follow. */
static void read_header(struct cursor *cursor)
{
	uint64_t left = cursor->end - cursor->at;
	bool compact = cursor->class->header == HEADER_COMPACT;
	size_t size = compact ? 1 : sizeof(uint16_t);
	char bytes[LONGEST_HEADER] = {};
	uint32_t low;
	uint16_t id;

	if (!load(cursor, cursor->at, MIN(left, sizeof(bytes))))
		return;
	memcpy(bytes, loaded(cursor, cursor->at), MIN(left, sizeof(bytes)));
	memcpy(&id, bytes, sizeof(id));
	cursor->id = compact ? id % (1 << COMPACT_ID_BITS) : id;
	if (cursor->id == (compact ? (1 << COMPACT_ID_BITS) - 1 : UINT16_MAX)) {
		memcpy(&cursor->id, bytes + size, sizeof(cursor->id));
		memcpy(&cursor->cycles, bytes + size + sizeof(cursor->id), sizeof(cursor->cycles));
		size += sizeof(cursor->id) + sizeof(cursor->cycles);
	} else {
		unsigned int shift = compact ? COMPACT_ID_BITS : 0;

		size = compact ? 0 : size;
		memcpy(&low, bytes + size, sizeof(low));
		cursor->cycles +=
			((low >> shift) - (uint32_t)cursor->cycles) & (UINT32_MAX >> shift);
		size += sizeof(low);
	}
	if (size > left || are_zeroes(bytes, MIN(left, ZEROES))) {
		give_up_packet(cursor);
		end_packet(cursor);
		return;
	}
	cursor->at += size;
	cursor->item = ITEM_EVENT;
}

void cursor_next(struct cursor *cursor)
{
	if (cursor->error)
		return;
	if (cursor->item == ITEM_PACKET_ENDS)
		begin_packet(cursor);
	else if (cursor->at == cursor->end)
		end_packet(cursor);
	else
		read_header(cursor);
}

void cursor_clear(struct cursor *cursor)
{
	g_free(cursor->buffer);
	*cursor = (struct cursor){};
}
