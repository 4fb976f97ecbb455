/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The links between a program and the trace library. Each check returns whether its link
 * holds, and otherwise fills in the fault. The caller frees what they return.
 */
#ifndef RDMA_TRACE_SYSTEM_LIBRARIES_H
#define RDMA_TRACE_SYSTEM_LIBRARIES_H

#include "fault.h"

#define FIX_SUBPACKAGE "Install the rdma-core-trace package that goes with this rdma-trace."

struct base_library {
	char *path;
	/* The upstream release that its shim was built for, or NULL if it has none. */
	char *upstream;
};

/* That the program, a path, may load the trace library at all. */
bool check_program(const char *program, struct fault *fault);
/* The file that program loads for a library such as "libibverbs.so.1", or NULL. */
char *library_of(const char *program, const char *soname);
/* That there is a way in: its shim, or the preload. name is a path, or a soname. */
bool check_base_library(const char *name, struct base_library *base, struct fault *fault);
/* The trace library that goes with base. */
bool check_trace_library(const struct base_library *base, char **path, struct fault *fault);
void base_library_clear(struct base_library *base);

#endif
