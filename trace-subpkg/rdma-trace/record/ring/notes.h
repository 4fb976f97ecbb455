/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the notes say of a ring's trace. */
#ifndef RDMA_TRACE_RECORD_RING_NOTES_H
#define RDMA_TRACE_RECORD_RING_NOTES_H

#include "record/settings.h"
#include "ctf/write/store.h"

/* What went through the ring, whether or not the trace still holds it. */
struct ring_tally {
	uint64_t counts[EVENT_COUNT];
	/* But for flushes. */
	uint64_t failures;
	/* Records that were no events, and changes to objects that did not fit. */
	uint64_t damaged, changes_lost;
};

/* folder is the one that the notes go to. */
void ring_notes_set(const struct settings *settings, const char *folder,
		    const struct store_totals *totals, const struct ring_tally *tally);

#endif
