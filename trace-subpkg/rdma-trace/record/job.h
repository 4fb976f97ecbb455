/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs the command, so that to the caller the foreground process behaves as the command does. */
#ifndef RDMA_TRACE_JOB_H
#define RDMA_TRACE_JOB_H

#include "client.h"

/* From here on, signals are passed on or dropped. */
void job_hold_signals(void);
void job_release_signals(void);

/*
 * Returns the command's wait status. If it cannot be run, says why and returns
 * STATUS_NOT_RUN, with the status that a shell would give in *exit_status.
 */
int job_run(char **command, struct client *client, int *exit_status);
/* Without a command: waits for Ctrl-C or a like signal, or for the recorder to end. */
void job_wait_for_interrupt(struct client *client);

/* Dies of the command's signal, or returns its exit status. */
int job_exit_like(int status);

#endif
