/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The checks' verdict, for other commands. */
#ifndef RDMA_TRACE_EXPLAIN_H
#define RDMA_TRACE_EXPLAIN_H

#include "output/output.h"

enum explain_style {
	AS_TEXT,
	/* For a job, no more than a screen holds. */
	AS_SUMMARY,
	AS_JSON,
};

/* Returns the exit status. */
int explain_traces(char **paths, enum explain_style style);
diagnose_fn explain_model;

enum standstill {
	STANDSTILL_NONE,
	/* It has nothing to do, as a server between requests. */
	STANDSTILL_IDLE,
	STANDSTILL_WAITS,
};

/* standstill.c. Of a process in a dump, or of its job if it is a rank. It prints nothing. */
enum standstill explain_standstill(char *folder, int32_t pid);

#endif
