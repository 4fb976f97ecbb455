/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What was read and what was not, and the words for it. */
#ifndef RDMA_TRACE_CTF_READ_TOTALS_H
#define RDMA_TRACE_CTF_READ_TOTALS_H

#include <inttypes.h>

#include "ctf/notes.h"

struct trace_totals {
	/* Of rdma-core. Failures are the WARNING events, without flushes. */
	uint64_t events, failures;
	uint64_t lost_events, lost_packets;
	/* Removed on purpose, by --max-size. */
	uint64_t dropped_events;
	/* Of the stream files. */
	uint64_t bytes;
	/* skim_traces() passed over some of them. */
	bool skimmed;
	/* A recording did not end in order. */
	bool cut_short;
	/* Something is missing or damaged, which a warning names. */
	bool flawed;
	/* Sentences about what could not be read. */
	GPtrArray *warnings;
	/* The format of each, as a set: it says what is wrong, and names nothing. */
	GHashTable *kinds_of_flaw;
	/* Of struct notes. */
	GPtrArray *notes;
	/* What the events point to. */
	GPtrArray *hosts, *sources;
	/* For read/ alone: the warnings as a set, and the recordings by what tells them apart. */
	GHashTable *warned, *recordings;
};

/* Several checks can find these, and each file is named once. */
#define MISSING_FILE "%s is missing"
#define TRUNCATED_FILE "%s is truncated or damaged: only its first %" PRIu64 " bytes were read"

void trace_totals_init(struct trace_totals *totals);
void trace_totals_clear(struct trace_totals *totals);
/* Names a flaw. A sentence that is there already is not repeated. */
void totals_warn(struct trace_totals *totals, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether nothing is known to be lost, dropped, untraced, damaged or cut short. */
bool totals_are_whole(const struct trace_totals *totals);
/* What follows the count of events, such as "none lost". */
const char *totals_verdict(const struct trace_totals *totals);
/* Adds the keys that say whether the traces are whole. */
void totals_add_verdict(const struct trace_totals *totals, struct json_object *object);

#endif
