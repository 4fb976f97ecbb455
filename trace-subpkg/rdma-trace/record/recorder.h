/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * `record` is two processes. The front is the one that the user started: it
 * runs the command and does all the printing. The recorder collects the
 * events, outside the job's process group, so that it finishes the
 * trace and cleans up however the job and the front end.
 *
 * A socket joins them. It is the recorder's standard error, and lines with one
 * of these marks are for the front itself. The front sends only the command's
 * wait status.
 */
#ifndef RDMA_TRACE_RECORDER_H
#define RDMA_TRACE_RECORDER_H

#include <signal.h>
#include <stdio.h>

#include "settings.h"

#define MARK_BUSY "\001"
#define MARK_READY "\002"
/* Followed by the notes, in JSON. */
#define MARK_NOTES "\003"

/* The status when there was no command, and when it could not be run. */
#define STATUS_NONE (-1)
#define STATUS_NOT_RUN (-2)
/* Comes before the status: the front was told to end, and so was the command. */
#define STATUS_INTERRUPTED (-3)

/* The front sends this to a recorder that is silent for long, and then gives up on it. */
#define SIGNAL_IMPATIENT SIGALRM

static inline void front_keep_waiting(void)
{
	fputs(MARK_BUSY "\n", stderr);
}

void recorder_run(const struct settings *settings);

/* For the collectors. Runs the main loop for at most ms. */
void recorder_serve_while(bool (*goes_on)(void), int ms);
/* Tells the user. */
void recorder_flight_written(const char *cause);

#endif
