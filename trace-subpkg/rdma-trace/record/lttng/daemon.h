/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * LTTng's session daemon: the one that is running, or one of our own.
 *
 * Root has one daemon per machine, so recordings share it. Their sessions are
 * its reference count: the one that finds none left stops a daemon that any of
 * them started. A lock keeps that apart from another's making of a session.
 */
#ifndef RDMA_TRACE_RECORD_LTTNG_DAEMON_H
#define RDMA_TRACE_RECORD_LTTNG_DAEMON_H

#include "system/fault.h"

/* Of the names of our sessions. */
#define SESSION_PREFIX "rdma-trace-"

/* Whether one runs or can be started. It comes before any other use of LTTng. */
bool daemon_is_available(struct fault *fault);
/*
 * Makes the variables of LTTng 2.14 and later lead the command to the daemon that
 * we will use. One that we start is in the usual place, where other recordings look.
 */
void daemon_set_paths(void);
/*
 * For an ordinary user with no daemon, sets LTTNG_HOME to a new folder. A home
 * may be read-only or shared between hosts, and a daemon there would draw in
 * the user's other programs.
 */
bool daemon_choose_home(struct fault *fault);

/* Finds or starts the daemon. Signals must be blocked. daemon_leave() always follows. */
bool daemon_enter(const char *session, struct fault *fault);
/* The other recordings that use /dev/shm, on this daemon or on private ones. */
unsigned int daemon_count_rivals(void);
/* To be called once the session has its buffers. */
void daemon_unlock(void);
/* A signal handler: ends a hung daemon if nobody else can be using it. */
void daemon_kill_if_unshared(int number);
/* To be called once the session is gone, or its recorder. */
void daemon_leave(void);

#endif
