/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * LTTng's index of a stream file. libbabeltrace2 reads the packets that an index
 * lists, without checking it. So a damaged index must be kept from it, and an
 * index of our own leads it through a damaged file, which it would refuse.
 */
#ifndef RDMA_TRACE_CTF_READ_INDEX_H
#define RDMA_TRACE_CTF_READ_INDEX_H

#include <stdio.h>

#include "packets.h"

#define INDEX_FOLDER "index"
#define INDEX_SUFFIX ".idx"

struct index_check {
	FILE *file;
	uint32_t entry_size;
	/* The packets that it lists. */
	uint64_t count;
	bool unreadable, wrong;
};

char *index_path(const char *folder, const char *stream_name);

/* A file that does not exist lists nothing, and is not wrong. */
void index_check_begin(struct index_check *check, const char *path, struct trace_totals *totals);
/* Compares the next entry, if there is one. */
void index_check_packet(struct index_check *check, const struct packet *packet);
void index_check_end(struct index_check *check);

/* Writes an index of the packets that a walk finds. Sets errno if it fails. */
bool index_write(const char *path, const char *stream_path, const struct metadata *metadata);

#endif
