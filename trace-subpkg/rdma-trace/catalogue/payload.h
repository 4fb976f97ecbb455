/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* An event as the ring and the trace hold it: its fields one after another, with no padding. */
#ifndef RDMA_TRACE_CATALOGUE_PAYLOAD_H
#define RDMA_TRACE_CATALOGUE_PAYLOAD_H

#include <trace-subpkg/abi/ring.h>

#include "catalogue.h"

/* A checked copy of a record. */
struct drained {
	enum ring_pool pool;
	/* An enum event_id, or in RING_STATE a marker too. */
	uint16_t id;
	uint32_t writer;
	int32_t pid, tid;
	/* CLOCK_MONOTONIC. */
	uint64_t time;
	/* In RING_STATE. */
	int64_t object;
	const char *payload;
	size_t size;
	/* The places of abi/stack.h, unchecked; or none. */
	const char *stack;
	size_t stack_size;
};

enum ring_pool pool_of(const struct event_type *type);
/* What the library's ring_shape() gives for it. */
uint32_t shape_of(enum event_id id);

/* Whether a reader would take exactly these bytes for the event's fields. */
bool payload_is_valid(enum event_id id, const char *payload, size_t size);
/*
 * Puts the tool's own format_version in a valid payload, as the tool writes the trace.
 * A higher one from any process would make readers refuse all of it.
 */
void payload_set_format(enum event_id id, char *payload);
/* RDMA_ABSENT if the event has no such number. */
int64_t payload_number(const struct drained *event, const char *name);
/* The event has a text of that name. */
const char *payload_text(const struct drained *event, const char *name);

#endif
