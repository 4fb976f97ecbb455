/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What /proc says of a process. */
#ifndef RDMA_TRACE_PROCESS_H
#define RDMA_TRACE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_status {
	pid_t pid, parent;
	/* Tells a process from a later one with its pid. */
	uint64_t start_time;
	char name[64];
	/* Its letter in proc(5), such as R. */
	char state;
	bool exiting;
	/* It was forked, and has not run another program since. */
	bool is_fork;
};

/* False if there is no such process, or it has ended. */
bool process_find(pid_t pid, struct process_status *status);
bool process_still_runs(const struct process_status *status);
/* The same, and brings the state up to date, unless the kernel is already ending it. */
bool process_refresh(struct process_status *status);
bool process_descends_from(pid_t pid, pid_t ancestor);
/* The process of which this is a thread; and what a process calls itself in its namespace. */
pid_t process_of_thread(pid_t thread);
pid_t process_own_pid(pid_t pid);

/*
 * The pid itself, unless the first thread has ended before others. /proc/PID then lacks the
 * process's memory, files and namespaces.
 */
pid_t process_live_thread(pid_t pid);
/* That thread's /proc/ID/NAME. */
char *process_path(pid_t pid, const char *name);
/* That file's contents, or NULL. length may be NULL. */
char *process_file(pid_t pid, const char *name, size_t *length);
/* The variables that it was started with. This blocks if its memory is stuck: see environment.h. */
char **process_environment(pid_t pid);
/* Its locked-memory limit: a number of bytes, "unlimited" or "". Interned. */
const char *process_memlock(pid_t pid);

#endif
