/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The command explain, for those that end with its verdict. */
#ifndef RDMA_TRACE_EXPLAIN_H
#define RDMA_TRACE_EXPLAIN_H

#include <stdbool.h>

/* Returns the exit status. */
int explain_traces(char **paths, bool json);

#endif
