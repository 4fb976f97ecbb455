/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Streams the events of many traces, each host's in the order of their times. */
#ifndef RDMA_TRACE_READ_H
#define RDMA_TRACE_READ_H

#include "event.h"

#define READ_ERROR g_quark_from_static_string("rdma-trace-read")

enum {
	READ_ERROR_FAILED,
	/* The folder holds no trace. */
	READ_ERROR_EMPTY,
};

struct trace_consumer {
	/* The event is only lent: see event_keep(). */
	void (*event)(void *context, const struct event *event);
	void *context;
};

struct trace_totals {
	/* Of rdma-core. Failures are the WARNING events, without flushes. */
	uint64_t events, failures;
	uint64_t lost_events, lost_packets;
	/* Sentences about what could not be read. */
	GPtrArray *warnings;
	/* Of struct json_object: see notes.h. */
	GPtrArray *notes;
	/* What the events point to. */
	GPtrArray *hosts, *sources;
};

/* paths ends with NULL. With no consumer it only counts. Clear totals even if it fails. */
bool read_traces(char *const *paths, const struct trace_consumer *consumer,
		 struct trace_totals *totals, GError **error);
void trace_totals_clear(struct trace_totals *totals);

#endif
