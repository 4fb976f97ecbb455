/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The files of a trace, within a limit. Each pool's events go to a series of
 * files, and the oldest file is dropped to make room. A flight recording keeps
 * the same files in memory: see store_flight.h.
 */
#ifndef RDMA_TRACE_CTF_WRITE_STORE_H
#define RDMA_TRACE_CTF_WRITE_STORE_H

#include <glib.h>

#include "state.h"

/* Inside the recording's folder. */
#define STORE_FOLDER "ring"

struct store_options {
	/* NULL to keep the files in memory. */
	const char *folder;
	/* For the files of events, or 0 for no limit. */
	uint64_t size;
	/* For the live objects, besides. */
	uint64_t state_size;
	/* The objects made up to this time have no events of their making; or 0. */
	uint64_t attached;
	/* By enum event_id. */
	const bool *declared;
	const struct state *state;
	/* NULL for this one. */
	const char *host;
};

struct store_totals {
	/* Events in the trace, events that never got there, and events that were dropped from it. */
	uint64_t events, lost, dropped[RING_STATE];
	/* The errno of the last write that failed, or 0. */
	int error;
	bool lacks_objects;
};

struct store;

/* NULL, with errno set, if the metadata cannot be written. */
struct store *store_new(const struct store_options *options);
void store_free(struct store *store);

void store_add(struct store *store, const struct drained *event);
void store_lose(struct store *store, enum ring_pool pool, uint64_t count, uint64_t time);
/* Hands all that was added to the kernel, which keeps it whatever becomes of us. */
void store_flush(struct store *store);

/* Ends a trace that is on the disk. */
void store_finish(struct store *store, uint64_t now, struct store_totals *totals);

#endif
