/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The processes that are recorded. LTTng cannot follow children, so the trace
 * library in each one connects to our socket before it loads LTTng, and says
 * "join PID" or "untraced PID REASON".
 */
#ifndef RDMA_TRACE_MEMBERS_H
#define RDMA_TRACE_MEMBERS_H

#include "system/fault.h"
#include "system/process.h"

/* Serves the abstract socket from GLib's main loop. front is the command's parent. */
bool members_listen(const char *name, pid_t front, struct fault *fault);
/* own_pid is what the process calls itself, which differs in a pid namespace. */
void members_add(const struct process_status *process, pid_t own_pid, bool attached);
/* Lets go of those that have ended, whose pids may be used again. Returns how many run. */
unsigned int members_check(void);
/* The name of the process that has or had this pid of its own, or NULL. */
const char *members_name(pid_t own_pid);

#endif
