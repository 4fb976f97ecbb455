// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "packets.h"
#include "read.h"

#define CTF_MAGIC 0xc1fc1fc1

/* In the byte order of the machine that was traced. Sizes are in bits. */
struct packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t stream_class;
	uint64_t stream_instance;
	uint64_t begin, end;
	uint64_t content_size, packet_size;
	uint64_t number;
	/* The count of lost events and the CPU follow: 12 bytes at most. */
	uint64_t rest[2];
};

#define METADATA_MAGIC 0x75d11d57

struct metadata_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum, content_size, packet_size;
};

/* An index is big-endian: this, then an entry for each packet. */
struct index_header {
	uint32_t magic, major, minor, entry_size;
};

static uint64_t ordered(const struct packet_header *header, uint64_t value)
{
	return header->magic == CTF_MAGIC ? value : GUINT64_SWAP_LE_BE(value);
}

static bool read_header(int fd, uint64_t offset, struct packet_header *header)
{
	uint64_t size;

	if (pread(fd, header, sizeof(*header), offset) != sizeof(*header) ||
	    (header->magic != CTF_MAGIC && header->magic != GUINT32_SWAP_LE_BE(CTF_MAGIC)))
		return false;
	size = ordered(header, header->packet_size);
	return size / 8 >= offsetof(struct packet_header, rest) && !(size % 8) &&
	       ordered(header, header->content_size) <= size;
}

static uint64_t indexed_packets(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
	g_autofree char *index = g_strdup_printf("%s/index/%s.idx", folder, name);
	int fd = open(index, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct index_header header;
	struct stat status;
	uint64_t count = 0;

	if (fd < 0)
		return 0;
	if (!fstat(fd, &status) && read(fd, &header, sizeof(header)) == sizeof(header) &&
	    header.entry_size)
		count = (status.st_size - sizeof(header)) / be32toh(header.entry_size);
	close(fd);
	return count;
}

static bool fail(GError **error, const char *action, const char *path)
{
	g_set_error(error, READ_ERROR, READ_ERROR_FAILED, "cannot %s %s: %s", action, path,
		    g_strerror(errno));
	return false;
}

bool stream_survey(const char *path, struct stream_survey *survey, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct packet_header header;

	if (fd < 0)
		return fail(error, "read", path);
	*survey = (struct stream_survey){ .size = lseek(fd, 0, SEEK_END) };
	while (read_header(fd, survey->whole, &header)) {
		uint64_t size = ordered(&header, header.packet_size) / 8;

		if (!survey->packets++) {
			memcpy(survey->uuid, header.uuid, sizeof(header.uuid));
			survey->stream = header.stream_instance ^ (uint64_t)header.stream_class
									  << 32;
			survey->first_packet = ordered(&header, header.number);
		}
		survey->readable = survey->whole + MIN(size, survey->size - survey->whole);
		if (size > survey->size - survey->whole)
			break;
		survey->whole += size;
	}
	close(fd);
	survey->ends_early = indexed_packets(path) > survey->packets;
	return true;
}

static bool copy_readable(int from, int to, const struct stream_survey *survey)
{
	uint64_t bits = (survey->readable - survey->whole) * 8;
	struct packet_header header;
	off_t done = 0;

	while ((uint64_t)done < survey->readable)
		if (sendfile(to, from, &done, MIN(survey->readable - done, G_MAXINT)) <= 0)
			return false;
	if (!bits)
		return true;
	if (!read_header(from, survey->whole, &header))
		return false;
	header.packet_size = ordered(&header, bits);
	if (ordered(&header, header.content_size) > bits)
		header.content_size = header.packet_size;
	return pwrite(to, &header, sizeof(header), survey->whole) == sizeof(header);
}

bool stream_mend(const char *path, const struct stream_survey *survey, const char *copy,
		 GError **error)
{
	int from = open(path, O_RDONLY | O_CLOEXEC), to;
	bool done;

	if (from < 0)
		return fail(error, "read", path);
	to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	done = (to >= 0 && copy_readable(from, to, survey)) ||
	       fail(error, "write a mended copy to", copy);
	if (to >= 0)
		close(to);
	close(from);
	return done;
}

bool metadata_is_cut(const char *metadata, size_t size)
{
	struct metadata_header header;
	size_t offset = 0;

	while (offset + sizeof(header) <= size) {
		memcpy(&header, metadata + offset, sizeof(header));
		if (header.magic == GUINT32_SWAP_LE_BE(METADATA_MAGIC)) {
			header.content_size = GUINT32_SWAP_LE_BE(header.content_size);
			header.packet_size = GUINT32_SWAP_LE_BE(header.packet_size);
		} else if (header.magic != METADATA_MAGIC) {
			/* Plain text has no packets. */
			return offset;
		}
		if (header.content_size / 8 > size - offset ||
		    header.content_size > header.packet_size ||
		    header.content_size / 8 < sizeof(header))
			return true;
		offset += header.packet_size / 8;
	}
	return offset < size;
}
