/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Streams the events of many traces, each host's in the order of their times. */
#ifndef RDMA_TRACE_CTF_READ_READ_H
#define RDMA_TRACE_CTF_READ_READ_H

#include "catalogue/event.h"
#include "totals.h"

#define READ_ERROR g_quark_from_static_string("rdma-trace-read")

/* Ends the name of a stream in which `redact` marks where its original lacked events. */
#define MARKS_SUFFIX "_gaps_0"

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

/* paths ends with NULL. With no consumer it only counts. Clear totals even if it fails. */
bool read_traces(char *const *paths, const struct trace_consumer *consumer,
		 struct trace_totals *totals, GError **error);
/*
 * Counts in well under a second, whatever the size. So it may pass over the requests,
 * or even all events: totals->skimmed then says that the counts are too low.
 */
bool skim_traces(char *const *paths, struct trace_totals *totals, GError **error);

#endif
