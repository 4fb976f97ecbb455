/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Finds the processes of this host that use RDMA. */
#ifndef RDMA_TRACE_TARGET_PROCESS_LIST_H
#define RDMA_TRACE_TARGET_PROCESS_LIST_H

#include <glib.h>

/*
 * The pids of those that have libibverbs or a device mapped, or whose mappings could not be
 * read in time. hidden counts the processes that this user may not look at.
 */
GArray *process_list_find(unsigned int *hidden);

#endif
