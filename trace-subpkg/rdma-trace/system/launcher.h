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
	/* As the launcher counts them; 0 if it does not. */
	int restarts;
	/* How many ranks the job has on this host, or 0. */
	int local_size;
};

/* False if the process is no rank, or its job's only one. */
bool launcher_placement_in(char **variables, struct placement *placement);
/* Whether a launcher, a scheduler or a container started this process, and may do so again. */
bool launcher_supervises_us(void);
/* Negative if the variable is not set, or is no number. */
int launcher_number(char **variables, const char *name);

#endif
