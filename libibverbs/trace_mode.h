/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MODE_H
#define RDMA_TRACE_MODE_H

#include "trace_abi.h"

/*
 * Returns the enum rdma_trace_mode bits that text names, fallback if it names
 * none, or -1 if it is not valid.
 */
RDMA_TRACE_HIDDEN int rdma_trace_parse_mode(const char *text, int fallback);

#endif
