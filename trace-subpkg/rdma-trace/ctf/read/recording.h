/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One run of `rdma-trace record`: checks its traces against its notes. */
#ifndef RDMA_TRACE_CTF_READ_RECORDING_H
#define RDMA_TRACE_CTF_READ_RECORDING_H

#include "catalogue/event.h"
#include "totals.h"

/* Of the name of its LTTng session. */
#define RECORDING_PREFIX "rdma-trace-"

struct recording {
	/* For messages. */
	char *path;
	/* NULL if they are missing or damaged. The totals own them. */
	const struct notes *notes;
	/* Of its traces. */
	GPtrArray *sources;
	/* The pids of the processes whose first event was read. */
	GHashTable *begun;
	/* As its streams count them. */
	uint64_t lost_events;
	/* What all its sources lack. */
	struct source common;
	/* The oldest packets of a stream are gone. */
	bool lacks_start;
};

/* The recording whose notes are in this folder, or NULL. */
struct recording *recording_in(GPtrArray *recordings, const char *folder,
			       struct trace_totals *totals);
/* The recording of a trace that was named from inside it, or that has no file of notes. */
struct recording *recording_around(GPtrArray *recordings, const char *folder, const char *session,
				   struct trace_totals *totals);
void recording_free(struct recording *recording);

/* Takes the notes from a tracef message, if it is ours. */
void recording_read_message(struct recording *recording, const char *message,
			    struct trace_totals *totals);
/* Says that the trace at path lacks its oldest packets. The recording may be NULL. */
void recording_lacks_start(struct recording *recording, const char *path,
			   struct trace_totals *totals);
void recording_lacks(struct recording *recording, bool only_requests);
/* Marks its sources with what is known so far. */
void recording_mark(struct recording *recording);
/* Adds to the totals and marks its sources, once all is read. */
void recording_finish(struct recording *recording, struct trace_totals *totals);

#endif
