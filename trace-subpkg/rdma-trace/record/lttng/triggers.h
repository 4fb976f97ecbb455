/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Hears of failures, through LTTng's triggers. */
#ifndef RDMA_TRACE_RECORD_LTTNG_TRIGGERS_H
#define RDMA_TRACE_RECORD_LTTNG_TRIGGERS_H

#include "record/settings.h"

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

#endif
