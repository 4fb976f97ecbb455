/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Walks the packet headers of a stream file, and steps over what is no packet. */
#ifndef RDMA_TRACE_CTF_READ_PACKETS_H
#define RDMA_TRACE_CTF_READ_PACKETS_H

#include "metadata.h"

struct packet {
	/* In bytes. */
	uint64_t offset, size;
	uint64_t content_bits;
	uint8_t uuid[16];
	uint32_t stream_class;
	uint64_t stream_instance;
	uint64_t begin, end, number;
	/* Events that the stream has lost up to this packet's end. */
	uint64_t lost_events;
};

struct packet_walk {
	int fd;
	const struct metadata *metadata;
	uint64_t file_size;
	/* Packets so far, and the latest. The file may end before that one does. */
	uint64_t count;
	struct packet packet;
};

#define PACKET_HEADER_SIZE 80

/* From that many bytes, which are at this offset of their file. False if they are no header. */
bool packet_parse(const void *bytes, uint64_t offset, bool short_counts, struct packet *packet);
/* The packet that the file begins with, of whatever trace. */
bool packet_read_first(int fd, struct packet *packet);

void packet_walk_begin(struct packet_walk *walk, int fd, const struct metadata *metadata);
/* libbabeltrace2 needs a file's first packet, so without that one there are none. */
bool packet_walk_next(struct packet_walk *walk);

/*
 * Where the packet's content ends, if no packet follows it before `limit`. A copy that was
 * interrupted leaves zeroes, which may have begun inside the packet and read as events.
 */
uint64_t packet_sound_end(int fd, const struct packet *packet, uint64_t limit);

/* Rewrites the sizes in the file's headers, so that each packet reaches to the next. */
bool packets_close_gaps(int fd, const struct metadata *metadata);

#endif
