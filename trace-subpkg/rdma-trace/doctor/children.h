/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs of this same rdma-trace, as a user would start them. */
#ifndef RDMA_TRACE_DOCTOR_CHILDREN_H
#define RDMA_TRACE_DOCTOR_CHILDREN_H

#include <stdbool.h>

#include <gio/gio.h>

bool is_in_bundle(void);
/* The file that starts it. */
const char *own_program(void);

/* From now on, a signal to end makes each wait fail. */
void children_catch_signals(void);
/* That signal, or 0. */
int children_interruption(void);
/* Whether one had to be ended for taking too long. */
bool children_timed_out(void);

/*
 * The words follow the program's name, and end with NULL. Its output goes to NAME.out and
 * NAME.err in the folder. NULL if it cannot be started.
 */
GSubprocess *child_start(const char *folder, const char *name, const char *const *words);
/* False if the child has ended, or the time is up, before that file is there. */
bool child_await_file(GSubprocess *child, const char *path);
/* Closes its input, waits for it and frees it. Returns its exit status, or -1. child may be NULL. */
int child_finish(GSubprocess *child);

#endif
