/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * LTTng makes a session's buffers and metadata only for its first process, and
 * tells nobody if it cannot. So a process of ours comes first, and writes no event.
 */
#ifndef RDMA_TRACE_RECORD_LTTNG_FIRST_PROCESS_H
#define RDMA_TRACE_RECORD_LTTNG_FIRST_PROCESS_H

#include "record/settings.h"

enum priming {
	PRIMED,
	PRIMING_LACKS_BUFFERS,
	/* As when the trace library is only on the search path of the command's children. */
	PRIMING_NOT_POSSIBLE,
};

/* The session must have been started. */
enum priming first_process_start(const struct settings *settings);
/*
 * LTTng writes the metadata when a process ends. It has a timer for that too, but
 * 2.13's consumer deadlocks if the disk is full when it fires.
 */
void first_process_end(void);

#endif
