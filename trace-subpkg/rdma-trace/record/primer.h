/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * LTTng makes a session's buffers and metadata only for its first process, and
 * tells nobody if it cannot. So a process of ours comes first, and writes no event.
 */
#ifndef RDMA_TRACE_PRIMER_H
#define RDMA_TRACE_PRIMER_H

#include "plan.h"

enum priming {
	PRIMED,
	PRIMING_LACKS_BUFFERS,
	/* As when the trace library is only on the search path of the command's children. */
	PRIMING_NOT_POSSIBLE,
};

/* The session must have been started. */
enum priming primer_start(const struct plan *plan);
/*
 * LTTng writes the metadata when a process ends. It has a timer for that too, but
 * 2.13's consumer deadlocks if the disk is full when it fires.
 */
void primer_end(void);

#endif
