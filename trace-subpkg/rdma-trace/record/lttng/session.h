/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The LTTng session. It records only the processes that are added to it. */
#ifndef RDMA_TRACE_RECORD_LTTNG_SESSION_H
#define RDMA_TRACE_RECORD_LTTNG_SESSION_H

#include "record/settings.h"

bool session_check_max_size(const struct settings *settings, struct fault *fault);

/* Calls that return int give 0, or a negative code for lttng_strerror(). */
bool session_create(const struct settings *settings, struct fault *fault);
int session_add_process(pid_t pid);
void session_remove_process(pid_t pid);
int session_start(void);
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

#endif
