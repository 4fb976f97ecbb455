/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The snapshots of an LTTng flight recording: one for each slot of flight_writes.h. */
#ifndef RDMA_TRACE_RECORD_LTTNG_FLIGHT_H
#define RDMA_TRACE_RECORD_LTTNG_FLIGHT_H

#include "record/settings.h"

/* Writes a snapshot whenever one is due, from GLib's main loop, until lttng_flight_stop(). */
bool lttng_flight_start(const struct settings *settings, struct fault *fault);
/* Waits briefly for the news of a last failure. Returns whether the end is to be written. */
bool lttng_flight_stop(const char *cause);
/* Replaces the snapshot in this slot. Returns 0, or LTTng's negative error. */
int lttng_flight_snapshot(unsigned int slot);

#endif
