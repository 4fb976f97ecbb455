/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What sets a ring's flight recording off, and where it goes. Times are CLOCK_MONOTONIC. */
#ifndef RDMA_TRACE_RECORD_RING_FLIGHT_H
#define RDMA_TRACE_RECORD_RING_FLIGHT_H

#include <json.h>

#include "record/notes.h"

/* store_size is what the store may hold. */
void ring_flight_begin(const struct settings *settings, struct store *store, uint64_t store_size,
		       const struct tally *tally);
/* Whether ring_flight_see() needs this event, be it recorded or not. */
bool ring_flight_watches(const struct settings *settings, enum event_id id);
void ring_flight_see(const struct drained *event);
void ring_flight_lose(enum ring_pool pool, uint64_t time);
/* After each round, with what it drained. */
void ring_flight_check(uint64_t now, uint64_t bytes);
/* cause is why the recording is wanted even if nothing set it off, or NULL. */
void ring_flight_end(uint64_t now, const char *cause);

/* Returns {"folder": NAME, "events": N, "lost": N}, with "error" if it failed. */
struct json_object *ring_flight_snapshot(uint64_t now);

#endif
