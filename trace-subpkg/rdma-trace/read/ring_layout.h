/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The events of a ring's trace, as its metadata declares them. libbabeltrace2 needs megabytes
 * for each trace's metadata, but all the ranks of a job share one of these.
 */
#ifndef RDMA_TRACE_READ_RING_LAYOUT_H
#define RDMA_TRACE_READ_RING_LAYOUT_H

#include "event.h"

struct ring_layout;

/* The part of the metadata that follows the clock, and comes before the events. */
extern const char ring_stream_class[];

/* text begins with that. NULL unless all of it is as the recorder writes it. It is never freed. */
struct ring_layout *ring_layout_of(const char *text);
/* Marks in source the events that it declares. */
void ring_layout_declare(const struct ring_layout *layout, struct source *source);
/*
 * Returns where the payload ends, or NULL if it makes no sense. *event is NULL if it is not
 * one of ours, and is otherwise valid until the next call. The caller sets its header.
 */
const char *ring_decode(struct ring_layout *layout, unsigned int id, const char *at,
			const char *end, struct event **event);

#endif
