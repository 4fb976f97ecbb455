/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The notes of the recording that this process makes. */
#ifndef RDMA_TRACE_RECORD_NOTES_H
#define RDMA_TRACE_RECORD_NOTES_H

#include "ctf/write/notes.h"
#include "settings.h"

extern struct notes *current_notes;

/* Their share of --max-size, and the part of that which stacks' frames may take. */
uint64_t notes_room(const struct settings *settings);
uint64_t frames_room(const struct settings *settings);

void notes_begin(const struct settings *settings);
/* If a list is full, these two only count the process, and the first returns NULL. */
struct noted_process *notes_add_process(const struct process_status *status, pid_t own_pid);
void notes_add_untraced(pid_t own_pid, const char *reason);
/* Sets one of the two. status is a wait status, or negative for none. */
void notes_split_status(int status, int64_t *exit_status, int64_t *signal);
/* A reason why the trace is not whole. */
void notes_add_problem(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The counts of a ring's trace, and its problems. */
void notes_add_ring(const struct store_totals *totals, const struct tally *tally);
/* status is a wait status, or negative. */
void notes_end(int status);

/* Between these two, all changes go to a copy that is saved in another folder. */
void notes_begin_copy(const char *folder);
void notes_end_copy(void);

/* Valid until the next call. */
const char *notes_on_one_line(void);
/* Writes them to the trace's folder, if it has one here. */
void notes_save(void);

/* The time by the trace's clock, CLOCK_MONOTONIC. */
static inline uint64_t notes_now(void)
{
	return g_get_monotonic_time() * 1000;
}

#endif
