/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What store.c shares with store_flight.c, which writes out a store that is in memory. */
#ifndef RDMA_TRACE_CTF_WRITE_STORE_PARTS_H
#define RDMA_TRACE_CTF_WRITE_STORE_PARTS_H

#include "metadata.h"
#include "store.h"

/* Numbers of the streams that are not in a series. */
#define STATE_INSTANCE RING_STATE
#define FIRST_INSTANCE RING_POOLS

struct file {
	/* Its place in its series. */
	unsigned int number;
	/* NULL if it is on the disk. */
	char *bytes;
	/* It begins where the one before it ended. */
	uint64_t size, events, begin, end;
};

struct series {
	enum ring_pool pool;
	struct ctf_stream stream;
	/* Of the file that is still growing. */
	unsigned int number;
	uint64_t begin;
	int fd;
	/* The files that are complete, oldest first, and their size. */
	GQueue files;
	uint64_t size;
	/* When the last file that was dropped ended, or 0. */
	uint64_t dropped_until;
	bool is_marked;
};

struct store {
	struct store_options options;
	uint8_t uuid[UUID_SIZE];
	char *metadata;
	uint64_t file_size, instances;
	struct series series[RING_STATE];
	/* But for events. */
	struct store_totals totals;
	uint64_t state_events;
	GThreadPool *closer;
};

/* The pool's name, an underscore and the rest. */
char *series_file_name(enum ring_pool pool, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* As it is now. Its bytes stay the stream's. */
struct file series_growing_file(const struct series *series);

/* These note a failure in totals. */
bool store_put_file(const char *folder, const char *name, const char *bytes, size_t size,
		    struct store_totals *totals);
bool store_put_metadata(const struct store *store, const char *folder, struct store_totals *totals);
bool store_put_drop_mark(const struct store *store, enum ring_pool pool, uint64_t until,
			 const char *folder, struct store_totals *totals);
/* Writes the live objects to the file with this number. Returns the number of events. */
uint64_t store_put_state(struct store *store, const char *folder, unsigned int number, uint64_t now,
			 struct store_totals *totals);
void store_mark_end(struct store *store, uint64_t now);

#endif
