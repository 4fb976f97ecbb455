// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "index.h"

#define INDEX_MAGIC 0xc1f1dcc1

/* All is big-endian: this, then an entry for each packet. */
struct index_header {
	uint32_t magic, major, minor, entry_size;
};

struct index_entry {
	uint64_t offset, packet_bits, content_bits;
	uint64_t begin, end;
	uint64_t lost_events, stream_class;
	/* From version 1.1. */
	uint64_t stream_instance, number;
};

char *index_path(const char *folder, const char *stream_name)
{
	g_autofree char *name = g_strconcat(stream_name, INDEX_SUFFIX, NULL);

	return g_build_filename(folder, INDEX_FOLDER, name, NULL);
}

static struct index_entry entry_of(const struct packet *packet)
{
	return (struct index_entry){
		.offset = htobe64(packet->offset),
		.packet_bits = htobe64(packet->size * 8),
		.content_bits = htobe64(packet->content_bits),
		.begin = htobe64(packet->begin),
		.end = htobe64(packet->end),
		.lost_events = htobe64(packet->lost_events),
		.stream_class = htobe64(packet->stream_class),
		.stream_instance = htobe64(packet->stream_instance),
		.number = htobe64(packet->number),
	};
}

static bool is_sound(const struct index_header *header)
{
	uint32_t minor = be32toh(header->minor), size = be32toh(header->entry_size);

	if (be32toh(header->magic) != INDEX_MAGIC || be32toh(header->major) != 1)
		return false;
	/* A later version would have longer entries. */
	if (minor > 1)
		return size > sizeof(struct index_entry);
	return size ==
	       (minor ? sizeof(struct index_entry) : offsetof(struct index_entry, stream_instance));
}

void index_check_begin(struct index_check *check, const char *path, struct trace_totals *totals)
{
	struct index_header header;
	struct stat status;
	int fd;

	*check = (struct index_check){};
	if (!file_exists(path))
		return;
	fd = file_open(path, totals);
	check->file = fd < 0 ? NULL : fdopen(fd, "r");
	check->unreadable = !check->file || fstat(fd, &status);
	/* One that ends early is harmless: libbabeltrace2 then reads the file without it. */
	if (check->unreadable || fread(&header, sizeof(header), 1, check->file) != 1)
		return;
	check->wrong = !is_sound(&header);
	if (check->wrong)
		return;
	check->entry_size = be32toh(header.entry_size);
	check->count = (status.st_size - sizeof(header)) / check->entry_size;
}

void index_check_packet(struct index_check *check, const struct packet *packet)
{
	size_t size = MIN(check->entry_size, sizeof(struct index_entry));
	struct index_entry found, expected = entry_of(packet);

	if (!check->count || fread(&found, size, 1, check->file) != 1)
		return;
	check->wrong |= memcmp(&found, &expected, size) != 0;
	if (check->entry_size > size)
		fseek(check->file, check->entry_size - size, SEEK_CUR);
}

void index_check_end(struct index_check *check)
{
	g_clear_pointer(&check->file, fclose);
}

/* The sizes must add up to the file's, so each entry reaches to where the next begins. */
static void write_entries(FILE *file, struct packet_walk *walk)
{
	for (bool more = packet_walk_next(walk); more;) {
		struct packet packet = walk->packet;
		struct index_entry entry;

		more = packet_walk_next(walk);
		packet.size = (more ? walk->packet.offset : walk->file_size) - packet.offset;
		packet.content_bits = MIN(packet.content_bits, packet.size * 8);
		packet.end = MAX(packet.end, packet.begin);
		entry = entry_of(&packet);
		fwrite(&entry, sizeof(entry), 1, file);
	}
}

bool index_write(const char *path, const char *stream_path, const struct metadata *metadata)
{
	struct index_header header = { htobe32(INDEX_MAGIC), htobe32(1), htobe32(1),
				       htobe32(sizeof(struct index_entry)) };
	int fd = open(stream_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	FILE *file = fd < 0 ? NULL : fopen(path, "wxe");
	struct packet_walk walk;
	bool written = false;

	if (file) {
		packet_walk_begin(&walk, fd, metadata);
		fwrite(&header, sizeof(header), 1, file);
		write_entries(file, &walk);
		written = !ferror(file);
		written &= !fclose(file);
	}
	if (fd >= 0)
		close(fd);
	return written;
}
