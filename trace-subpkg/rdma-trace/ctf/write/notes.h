/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Fills in what the notes of recordings and of dumps both have, and saves them. */
#ifndef RDMA_TRACE_CTF_WRITE_NOTES_H
#define RDMA_TRACE_CTF_WRITE_NOTES_H

#include "ctf/notes.h"
#include "store.h"
#include "system/process.h"

/* What went to a store, whether or not the trace still holds it. */
struct tally {
	uint64_t counts[EVENT_COUNT];
	/* Flushes are not counted. */
	uint64_t failures;
	/* Records in the ring that were no events, and changes to objects that did not fit. */
	uint64_t damaged, changes_lost;
};

/* Both note the time and the ports' counters. Only the first end counts. */
struct notes *notes_start(const char *backend, int level);
void notes_stop(struct notes *notes);
/* Adds what tells a process from others with the same pid. */
void notes_identify(struct noted_process *process, const struct process_status *status);
/* Adds the counts, and the stream files that are in the trace's folder. */
void notes_count_events(struct notes *notes, const char *folder, const struct store_totals *totals,
			const struct tally *tally);
/* If it fails, it has said why. */
bool notes_write(const struct notes *notes, const char *folder);

#endif
