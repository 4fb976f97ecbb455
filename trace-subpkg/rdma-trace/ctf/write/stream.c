// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <glib.h>

#include "metadata.h"
#include "stream.h"

#define CTF_MAGIC 0xc1fc1fc1
/* Readers load as much as LTTng's packet header takes. */
#define SMALLEST_PACKET 88

/* Sizes are in bits. */
struct packet_header {
	uint32_t magic;
	uint8_t uuid[UUID_SIZE];
	uint32_t stream_class;
	uint64_t instance, begin, end, content_size, packet_size, number, lost;
};

G_STATIC_ASSERT(sizeof(struct packet_header) + sizeof(struct event_header) + RING_MAX_RECORD -
			sizeof(struct ring_record) <=
		STREAM_PAGE);

static size_t rest_of_page(const struct ctf_stream *stream)
{
	return STREAM_PAGE - stream->count.bytes % STREAM_PAGE;
}

static void begin_packet(struct ctf_stream *stream, uint64_t time)
{
	if (stream_buffered(stream) + STREAM_PAGE + SHORT_FORM_SLACK > stream->capacity) {
		stream->capacity = MAX(2 * stream->capacity, STREAM_STEP);
		stream->buffer = g_realloc(stream->buffer, stream->capacity);
	}
	/* babeltrace2 sorts packets by their beginnings. */
	stream->begin = stream->time = MAX(MAX(time, stream->time), stream->begin + 1);
	stream->packet = stream->buffer + stream_buffered(stream);
	stream->room = rest_of_page(stream) - sizeof(struct packet_header);
	stream->count.bytes += sizeof(struct packet_header);
}

static void end_packet(struct ctf_stream *stream, bool fills_page)
{
	char *end = stream->buffer + stream_buffered(stream);
	size_t content = end - stream->packet,
	       padding = SMALLEST_PACKET - MIN(content, SMALLEST_PACKET);
	struct packet_header header = { CTF_MAGIC };

	if (fills_page || stream->room - padding < SMALLEST_PACKET)
		padding = stream->room;
	/* A loss shows as the difference from the packet before, so the first can have none. */
	if (stream->count.bytes > content) {
		stream->count.lost += stream->unreported;
		stream->unreported = 0;
	}
	memcpy(header.uuid, stream->uuid, sizeof(header.uuid));
	header.instance = stream->instance;
	header.begin = stream->begin;
	header.end = stream->time;
	header.content_size = content * 8;
	header.packet_size = (content + padding) * 8;
	header.number = stream->count.packets++;
	header.lost = stream->count.lost;
	memcpy(stream->packet, &header, sizeof(header));
	memset(end, 0, padding);
	stream->count.bytes += padding;
	stream->packet = NULL;
	stream->room = 0;
}

void stream_close_packet(struct ctf_stream *stream)
{
	if (stream->packet)
		end_packet(stream, false);
}

void stream_open_packet(struct ctf_stream *stream, uint64_t time, size_t room)
{
	if (stream->packet)
		end_packet(stream, stream->room < room);
	if (!stream->count.bytes && stream->unreported) {
		begin_packet(stream, stream->time ?: time);
		end_packet(stream, false);
	}
	begin_packet(stream, time);
	if (stream->room >= room)
		return;
	end_packet(stream, true);
	begin_packet(stream, time);
}

void stream_mark(struct ctf_stream *stream, uint64_t time)
{
	stream_open_packet(stream, time, 0);
	stream_close_packet(stream);
}

void stream_take(struct ctf_stream *stream, bool written)
{
	if (written) {
		stream->taken = stream->count;
		return;
	}
	stream->unreported += stream->count.events - stream->taken.events + stream->count.lost -
			      stream->taken.lost;
	stream->count = stream->taken;
}
