/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A second process that outlives signals meant for the job. */
#ifndef RDMA_TRACE_HELPER_H
#define RDMA_TRACE_HELPER_H

#include <signal.h>

/*
 * Forks, and joins the two with a socket. The parent's end is *fd. The
 * child's is its standard error, and it holds no other file of the parent's.
 */
pid_t helper_fork(const char *title, int *fd);

sigset_t signal_set_of(int number);
void signal_unblock(int number);

#endif
