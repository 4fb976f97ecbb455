/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sockets in another process's network namespace. */
#ifndef RDMA_TRACE_NAMESPACES_H
#define RDMA_TRACE_NAMESPACES_H

#include <stdbool.h>

/*
 * folder is a descriptor of /proc/PID.
 * Returns what make() returns there, or -1 with errno set if this user may not enter. It runs
 * in a process of its own that shares our memory and descriptors, while this thread waits.
 */
int in_network_of(int folder, int (*make)(void *data), void *data);

#endif
