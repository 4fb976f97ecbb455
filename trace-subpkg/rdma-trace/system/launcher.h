/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The rank and the job that a launcher gave to a process. */
#ifndef RDMA_TRACE_LAUNCHER_H
#define RDMA_TRACE_LAUNCHER_H

#include <stdbool.h>
#include <sys/types.h>

struct placement {
	/* size is 0, and job is empty, if the launcher does not say. */
	int rank, size;
	char job[256];
};

/* False if the process is no rank, or its job's only one. */
bool launcher_placement_in(char **variables, struct placement *placement);
/* This can block on the memory of a process that is stuck; identity_read() cannot. */
bool launcher_placement(pid_t pid, struct placement *placement);
/* Negative if the variable is not set, or is no number. */
int launcher_number(char **variables, const char *name);

#endif
