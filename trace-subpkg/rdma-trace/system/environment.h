/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The environment that a process was started with. It lies in that process's
 * memory, so reading it blocks for as long as the memory is locked or paged
 * out. A thread of its own reads it, and the caller says how long to wait.
 */
#ifndef RDMA_TRACE_ENVIRONMENT_H
#define RDMA_TRACE_ENVIRONMENT_H

#include <stdint.h>
#include <sys/types.h>

#include <glib.h>

/* What Linux lets a program start with, under the usual limit of the stack. */
#define ENVIRONMENT_MAX_BYTES (2 << 20)

enum environment_state {
	ENVIRONMENT_UNREADABLE,
	ENVIRONMENT_BLOCKED,
	/* Only the variables in the first ENVIRONMENT_MAX_BYTES were read. */
	ENVIRONMENT_CUT,
	ENVIRONMENT_WHOLE
};

struct environment_read;

struct environment_read *environment_start(pid_t pid);
/*
 * The deadline is on g_get_monotonic_time(). After ENVIRONMENT_BLOCKED it may
 * be called again. Else *variables is set; free it with g_strfreev().
 */
enum environment_state environment_wait(struct environment_read *read, int64_t deadline,
					char ***variables);
/* Does not wait for the thread. */
void environment_end(struct environment_read *read);

/* The NAME=VALUE entries of a block that ends with a NUL. Free with g_strfreev(). */
char **environment_split(const char *block, size_t length);

#endif
