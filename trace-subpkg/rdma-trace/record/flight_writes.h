/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * When a flight recording is written, and which writes are kept, for either back end.
 * Nothing tells a handled failure from a fatal one when it happens, so none ends the
 * recording. Times are CLOCK_MONOTONIC.
 */
#ifndef RDMA_TRACE_FLIGHT_WRITES_H
#define RDMA_TRACE_FLIGHT_WRITES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* How many writes the folder holds. Each gets an equal share of --max-size. */
#define FLIGHT_SLOTS 4

/* Failures of one kind share `kind`. event is a full name that lasts, or NULL. */
void flight_note_failure(uint64_t kind, const char *event, pid_t own_pid, uint64_t time);
void flight_note_lost_failure(uint64_t time);
void flight_note_hang(uint64_t idle_ns, uint64_t time);
/* Something has completed, so a hang is over. */
void flight_note_progress(void);
/* cause is why the end is wanted for its own sake, or NULL. Returns whether to write now. */
bool flight_note_end(const char *cause, uint64_t now);

/* When the next write is due, or 0 if none is. */
uint64_t flight_due(void);
/* Sets the notes' cause, and returns the slot whose write the new one replaces. */
unsigned int flight_begin_write(uint64_t now);
/* Tells the user, unless it was for a repeated failure or for the end. */
void flight_end_write(void);

#endif
