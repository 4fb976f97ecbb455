// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <unistd.h>

#include "packets.h"

#define CTF_MAGIC 0xc1fc1fc1
#define SEARCH_SIZE 65536
/* A time that libbabeltrace2 cannot make nanoseconds of would cost the whole trace. */
#define LATEST_CYCLE (UINT64_C(1) << 62)

/* In the byte order of the machine that was traced. Sizes are in bits. LTTng adds the CPU. */
struct packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t stream_class;
	uint64_t stream_instance;
	uint64_t begin, end;
	uint64_t content_size, packet_size;
	uint64_t number;
	union {
		uint64_t lost_events;
		uint32_t short_lost_events;
	};
};

static uint64_t ordered(const struct packet_header *header, uint64_t value)
{
	return header->magic == CTF_MAGIC ? value : GUINT64_SWAP_LE_BE(value);
}

static uint32_t ordered32(const struct packet_header *header, uint32_t value)
{
	return header->magic == CTF_MAGIC ? value : GUINT32_SWAP_LE_BE(value);
}

G_STATIC_ASSERT(sizeof(struct packet_header) == PACKET_HEADER_SIZE);

bool packet_parse(const void *bytes, uint64_t offset, bool short_counts, struct packet *packet)
{
	struct packet_header start;
	const struct packet_header *header = &start;
	uint64_t bits;

	memcpy(&start, bytes, sizeof(start));
	if (ordered32(header, header->magic) != CTF_MAGIC)
		return false;
	bits = ordered(header, header->packet_size);
	*packet = (struct packet){
		.offset = offset,
		.size = bits / 8,
		.content_bits = ordered(header, header->content_size),
		.stream_class = ordered32(header, header->stream_class),
		.stream_instance = ordered(header, header->stream_instance),
		.begin = ordered(header, header->begin),
		.end = ordered(header, header->end),
		.number = ordered(header, header->number),
		.lost_events = short_counts ? ordered32(header, header->short_lost_events) :
					      ordered(header, header->lost_events),
	};
	memcpy(packet->uuid, header->uuid, sizeof(packet->uuid));
	/* lttng-crash leaves the end of a last packet 0. */
	return !(bits % 8) && bits <= INT64_MAX && packet->content_bits <= bits &&
	       packet->content_bits / 8 >= sizeof(start) &&
	       (packet->begin <= packet->end || !packet->end) &&
	       MAX(packet->begin, packet->end) < LATEST_CYCLE;
}

static bool read_packet(int fd, uint64_t offset, bool short_counts, struct packet *packet)
{
	char bytes[PACKET_HEADER_SIZE];

	return pread(fd, bytes, sizeof(bytes), offset) == sizeof(bytes) &&
	       packet_parse(bytes, offset, short_counts, packet);
}

bool packet_read_first(int fd, struct packet *packet)
{
	return read_packet(fd, 0, true, packet);
}

/* Whether the walk can go on with a packet at this offset. */
static bool read_next(const struct packet_walk *walk, uint64_t offset, struct packet *packet)
{
	const struct packet *latest = &walk->packet;

	if (!read_packet(walk->fd, offset, walk->metadata->short_counts, packet) ||
	    memcmp(packet->uuid, walk->metadata->uuid, sizeof(packet->uuid)) != 0)
		return false;
	if (!walk->count)
		return metadata_declares(walk->metadata, packet->stream_class);
	return packet->stream_class == latest->stream_class &&
	       packet->stream_instance == latest->stream_instance &&
	       packet->number > latest->number && packet->begin >= latest->begin;
}

/* Finds a packet by the trace's UUID, from this offset on. */
static bool search(const struct packet_walk *walk, uint64_t offset, struct packet *packet)
{
	const size_t before = offsetof(struct packet_header, uuid), size = sizeof(packet->uuid);
	g_autofree char *bytes = g_malloc(SEARCH_SIZE);
	ssize_t length;

	while ((length = pread(walk->fd, bytes, SEARCH_SIZE, offset + before)) >= (ssize_t)size) {
		const char *found = memmem(bytes, length, walk->metadata->uuid, size);

		if (found && read_next(walk, offset + (found - bytes), packet))
			return true;
		offset += found ? (size_t)(found - bytes) + 1 : length - size + 1;
	}
	return false;
}

void packet_walk_begin(struct packet_walk *walk, int fd, const struct metadata *metadata)
{
	*walk = (struct packet_walk){
		.fd = fd,
		.metadata = metadata,
		.file_size = MAX(lseek(fd, 0, SEEK_END), 0),
	};
}

bool packet_walk_next(struct packet_walk *walk)
{
	uint64_t offset = walk->packet.offset + walk->packet.size;
	struct packet packet;

	if (offset == walk->file_size)
		return false;
	/* The latest packet's size may be what is damaged, so search from its start. */
	if (!read_next(walk, offset, &packet) &&
	    (!walk->count || !search(walk, walk->packet.offset + 1, &packet)))
		return false;
	walk->packet = packet;
	walk->count++;
	return true;
}

/* Where the zeroes begin that end at `end`, but not before `start`. */
static uint64_t start_of_zeroes(int fd, uint64_t start, uint64_t end)
{
	char bytes[4096];

	while (end > start) {
		size_t size = MIN(end - start, sizeof(bytes));

		if (pread(fd, bytes, size, end - size) != (ssize_t)size)
			break;
		for (; size; size--, end--)
			if (bytes[size - 1])
				return end;
	}
	return end;
}

uint64_t packet_sound_end(int fd, const struct packet *packet, uint64_t limit)
{
	uint64_t content = packet->offset + packet->content_bits / 8;
	uint64_t after = MIN(packet->offset + packet->size + sizeof(uint32_t), limit);
	uint64_t start = MIN(packet->offset + PACKET_HEADER_SIZE, limit);

	/* An event may well end in zeroes. They are suspect only if they cover the next header. */
	if (after <= packet->offset + packet->size)
		return MIN(content, limit);
	return MIN(start_of_zeroes(fd, start, after), content);
}

static bool resize(int fd, const struct packet *packet, uint64_t size)
{
	struct packet_header header;

	if (pread(fd, &header, sizeof(header), packet->offset) != sizeof(header))
		return false;
	header.packet_size = ordered(&header, size * 8);
	header.content_size = ordered(&header, MIN(packet->content_bits, size * 8));
	return pwrite(fd, &header, sizeof(header), packet->offset) == sizeof(header);
}

bool packets_close_gaps(int fd, const struct metadata *metadata)
{
	struct packet_walk walk;

	packet_walk_begin(&walk, fd, metadata);
	packet_walk_next(&walk);
	for (struct packet before = walk.packet; packet_walk_next(&walk); before = walk.packet) {
		uint64_t size = walk.packet.offset - before.offset;

		if (size != before.size && !resize(fd, &before, size))
			return false;
	}
	return true;
}
