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

#endif
