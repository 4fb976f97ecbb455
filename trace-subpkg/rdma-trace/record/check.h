/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The recorder's part in `record --check`. */
#ifndef RDMA_TRACE_RECORD_CHECK_H
#define RDMA_TRACE_RECORD_CHECK_H

#include <stdbool.h>

/* Switches it on or off for the processes that are started from now on. */
void check_for_children(bool on);

#endif
