/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The processes that are recorded. The trace library in each one connects to our
 * socket for each line that it has to say, after RING_MAGIC and a space. A library of
 * another layout is not heard: the preload brings ours into the same process.
 *
 *	join PID			before it loads LTTng. Waits for a byte
 *	ring PID			waits for a byte, with the ring's descriptor
 *	writer PID NUMBER IMAGE NAME	it, or a forked child, writes to the ring
 *	untraced PID REASON
 *
 * `rdma-trace snapshot` says "snapshot PID", and reads the answer.
 */
#ifndef RDMA_TRACE_TRACEES_H
#define RDMA_TRACE_TRACEES_H

#include <gio/gio.h>

#include "system/fault.h"
#include "system/process.h"

struct request {
	GSocket *socket;
	/* own_pid is what the process calls itself, which differs in a pid namespace. */
	pid_t pid, own_pid;
	const char *word, *rest;
};

struct tracee_hooks {
	/* Gets every line but "untraced". */
	void (*hear)(const struct request *request);
	/* Both may be NULL. admit returns why the process cannot be recorded, or NULL. */
	const char *(*admit)(pid_t pid);
	void (*release)(pid_t pid);
};

/* Has the processes that are started from now on find the socket with this name. */
void tracees_set_variables(const char *name, bool ring);
/* Serves the abstract socket from GLib's main loop. foreground is the command's parent. */
bool tracees_listen(const char *name, pid_t foreground, const struct tracee_hooks *hooks,
		    struct fault *fault);
/* Serves it in this process's network namespace too. */
bool tracees_listen_near(const char *name, pid_t pid, struct fault *fault);
/* Handles the lines that have arrived so far, without the main loop. */
void tracees_catch_up(void);
void tracees_add(const struct process_status *process, pid_t own_pid, bool attached);
/* These two serve the lines "ring" and "writer". Each event in the trace names its writer. */
void tracees_join_ring(const struct request *request);
void tracees_add_writer(const struct request *request, uint32_t writer, const char *name);
/* The recorder writes events of this tracee itself, as that writer. */
void tracees_add_stand_in(pid_t pid, uint32_t writer);
/* Forgets those that have ended, because their pids may be used again. Returns whether any runs. */
bool tracees_check(void);
/* Notes how the command ended, if it is one of them. status is as in recorder.h. */
void tracees_end_command(int status);
/* The name of the process that has or had this pid of its own, or NULL. */
const char *tracees_name(pid_t own_pid);
/* "a failure in process 12 (app)". */
char *tracees_failure_in(pid_t own_pid);

#endif
