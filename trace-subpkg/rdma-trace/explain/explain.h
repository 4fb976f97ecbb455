/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The checks' verdict, for other commands. */
#ifndef RDMA_TRACE_EXPLAIN_H
#define RDMA_TRACE_EXPLAIN_H

#include "output/output.h"

/* Returns the exit status. */
int explain_traces(char **paths, bool json);
diagnose_fn explain_model;

#endif
