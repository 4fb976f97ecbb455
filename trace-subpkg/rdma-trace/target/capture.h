/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The events that a subprocess found, on their way to the tool's own process. This
 * header names no record, because the library lays records out otherwise than a reader.
 */
#ifndef RDMA_TRACE_TARGET_CAPTURE_H
#define RDMA_TRACE_TARGET_CAPTURE_H

#include <stdio.h>

#include <glib.h>

#include "target.h"

struct drained;

struct target_texts {
	const struct target *target;
	/* The names of devices and verbs, which never change, by address. */
	GHashTable *names;
};

/* id is an enum event_id, and record is laid out as in catalogue/catalogue.h. */
void capture_add(FILE *capture, int id, const void *record);
/* A record as the library lays it out. Its strings are in the target; in ours if texts is NULL. */
void capture_add_wide(FILE *capture, const char *name, const void *record,
		      const struct target_texts *texts);
/* A payload of the ring. False if it is not one of that event. time is CLOCK_REALTIME. */
bool capture_add_past(FILE *capture, const char *name, uint32_t shape, int32_t tid, int64_t time,
		      const char *payload, size_t size);

/*
 * Fills in the event's id, tid, payload and time, which is 0 for the present.
 * False at the end, which may be in the middle of an event.
 */
bool capture_next(GBytes *capture, size_t *at, struct drained *event);

#endif
