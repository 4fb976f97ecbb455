/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The packet headers of an LTTng stream file. libbabeltrace2 refuses a whole
 * trace if one file is cut short, so it is given a copy that ends properly.
 */
#ifndef RDMA_TRACE_READ_PACKETS_H
#define RDMA_TRACE_READ_PACKETS_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

struct stream_survey {
	/* These three are valid if there are packets. */
	uint8_t uuid[16];
	uint64_t stream, first_packet;
	uint64_t packets;
	/* Bytes: of the file, of its whole packets, and of those with a last partial one. */
	uint64_t size, whole, readable;
	/* LTTng's index lists packets that the file lacks. */
	bool ends_early;
};

bool stream_survey(const char *path, struct stream_survey *survey, GError **error);
bool stream_mend(const char *path, const struct stream_survey *survey, const char *copy,
		 GError **error);
/* libbabeltrace2 2.0 never returns from metadata that ends inside a packet. */
bool metadata_is_cut(const char *metadata, size_t size);

#endif
