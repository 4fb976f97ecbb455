/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * `record` is two processes. The user started the foreground process: it runs the command
 * and does all the printing. The recorder collects the events. It is outside the job's process
 * group, so it finishes the trace and cleans up even if the job is killed.
 *
 * A socket joins them, and is the recorder's standard error. A line that begins with one of these
 * marks is not printed. The foreground process sends only the command's wait status.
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
/* Comes before the status: the foreground process was told to end, and so was the command. */
#define STATUS_INTERRUPTED (-3)

/* The foreground process sends this to a recorder that is silent for long, and then gives up on it. */
#define SIGNAL_TIMEOUT SIGALRM

static inline void recorder_say_busy(void)
{
	fputs(MARK_BUSY "\n", stderr);
}

void recorder_run(const struct settings *settings);

/* For the collectors. Runs the main loop for at most ms. */
void recorder_serve_while(bool (*goes_on)(void), int ms);
/* Tells the user. */
void recorder_flight_written(const char *cause);

#endif
