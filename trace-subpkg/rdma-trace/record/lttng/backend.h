/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The parts of the LTTng back end. collector.c puts them together. */
#ifndef RDMA_TRACE_RECORD_LTTNG_BACKEND_H
#define RDMA_TRACE_RECORD_LTTNG_BACKEND_H

#include "ctl/ctl.h"
#include "record/collector.h"
#include "record/notes.h"
#include "record/recorder.h"

/*
 * daemon.c. LTTng's session daemon: the one that is running, or one of our own.
 *
 * Root has one daemon per machine, so recordings share it. Their sessions are
 * its reference count: the one that finds none left stops a daemon that any of
 * them started. A lock keeps that apart from another's making of a session.
 */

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
unsigned int daemon_count_others(void);
/* To be called once the session has its buffers. */
void daemon_unlock(void);
/* A signal handler: ends a hung daemon if nobody else can be using it. */
void daemon_kill_if_unshared(int number);
/* To be called once the session is gone, or its recorder. */
void daemon_leave(void);

/*
 * stale.c. Recordings whose recorder was killed. Each recorder holds a lock on a file
 * named after its session, which works across namespaces, unlike a pid. All
 * calls need the daemon's lock, and folder is the daemon's.
 */
void stale_claim(const char *folder, const char *session);
void stale_disclaim(void);
/* Finishes their traces, and removes their sessions and triggers. */
void stale_sweep(const char *folder);

/* session.c. The LTTng session. It records only the processes that are added to it. */
bool session_check_max_size(const struct settings *settings, struct fault *fault);

/* Calls that return int give 0, or a negative code for lttng_strerror(). */
bool session_start(const struct settings *settings, struct fault *fault);
int session_add_process(pid_t pid);
void session_remove_process(pid_t pid);
/* Has each process write its live objects. */
void session_dump_state(void);
/* Returns once all that was recorded is written. */
int session_stop(void);
/* Writes what a flight recording holds. */
int session_snapshot(const struct settings *settings);
/* The events that did not fit the buffers, or -1. */
int64_t session_lost_events(void);
/* Writes a line into the trace, as the event lttng_ust_tracef:event. */
bool session_write_line(const char *line);
void session_destroy(void);
/* Stops and destroys the session of a recorder that was killed. */
void session_finish_stale(const char *session);

/*
 * first_process.c. LTTng makes a session's buffers and metadata only for its first process, and
 * tells nobody if it cannot. So a process of ours comes first, and writes no event.
 */
enum first_result {
	FIRST_HAS_BUFFERS,
	FIRST_LACKS_BUFFERS,
	/* As when the trace library is only on the search path of the command's children. */
	FIRST_NOT_STARTED,
};

/* The session must have been started. */
enum first_result first_process_start(const struct settings *settings);
/*
 * LTTng writes the metadata when a process ends. It has a timer for that too, but
 * 2.13's consumer deadlocks if the disk is full when it fires.
 */
void first_process_end(void);

/* attach.c. --pid: processes that are running already. */

/* In the foreground process: checks that each has loaded LTTng, and sets LTTNG_HOME to theirs. */
bool attach_prepare(const struct settings *settings, struct fault *fault);
/* In the recorder: waits until the daemon knows them, and makes them tracees. */
bool attach(const struct settings *settings, struct fault *fault);

/*
 * relay.c. Watches lttng-relayd over a connection of our own. LTTng does not say when it
 * loses a relay, and does not reach for it at all until a flight recording is written.
 */
#define FIX_RELAY "Start lttng-relayd there, and check that its ports (5342 and 5343) are open."

bool relay_connect(const struct settings *settings, struct fault *fault);
bool relay_was_lost(void);

/* files.c. What LTTng writes in the folder. It reports no failure to write, so we look. */

/* Waits, but not for ever, until the streams' metadata is on the disk. */
void lttng_files_await_metadata(const struct settings *settings);
/*
 * Notes the streams that were never made, or that end before the session was
 * stopped, in microseconds of the monotonic clock. Cuts off half-written packets.
 */
void lttng_files_check(const struct settings *settings, int64_t stopped);
void lttng_files_remove(const struct settings *settings);

/* triggers.c. Hears of failures, through LTTng's triggers. */

/* on_failure runs in GLib's main loop, for a failure in any process that the daemon sees. */
bool flight_watch(const struct settings *settings, void (*on_failure)(pid_t own_pid, uint64_t kind),
		  struct fault *fault);
/* Between these two, only failed completions are heard. The second returns 0 or LTTng's error. */
void flight_ignore_calls(const struct settings *settings);
int flight_hear_calls(const struct settings *settings);
/* Returns once the daemon has had a turn at the failures so far. They still come a little later. */
void flight_catch_up(void);
/* Removes the triggers of the recording with this name. */
void flight_unwatch(const char *session);

/* flight.c. The snapshots of an LTTng flight recording: one for each slot of flight_writes.h. */

/* Writes a snapshot whenever one is due, from GLib's main loop, until lttng_flight_stop(). */
bool lttng_flight_start(const struct settings *settings, struct fault *fault);
/* Waits briefly for the news of a last failure. Returns whether the end is to be written. */
bool lttng_flight_stop(const char *cause);
/* Replaces the snapshot in this slot. Returns 0, or LTTng's negative error. */
int lttng_flight_snapshot(unsigned int slot);

#endif
