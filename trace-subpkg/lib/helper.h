/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Runs a program of ours from inside a host that must not notice. */
#ifndef RDMA_TRACE_HELPER_H
#define RDMA_TRACE_HELPER_H

#include <stdbool.h>

/* False if a seccomp filter might kill the host for it, or /proc cannot tell. */
bool helper_is_safe(void);
/*
 * Returns its exit status, or -1. The host gets no SIGCHLD and no child to wait for, and its fork
 * handlers do not run. This thread's signals wait meanwhile, so the program must end by itself.
 */
int helper_run(const char *path, char *const environment[]);

#endif
