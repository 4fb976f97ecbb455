/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How librdma-core-trace finds the LTTng back end. */
#ifndef RDMA_TRACE_MODULE_H
#define RDMA_TRACE_MODULE_H

#include <trace_config.h>

#include <trace-subpkg/backend.h>

#define MODULE_PATH "rdma-core-trace/librdma-core-trace-lttng.so"
/* Loads the module in the host's place. It exits with WANTED_STATUS if a session wants an event. */
#define WANTED_PATH "rdma-core-trace/lttng-wanted"
#define WANTED_STATUS 10
#define MODULE_SYMBOL "rdma_core_trace_module"

/* The package may be upgraded between the loading of the two. */
#define MODULE_VERSION "1 for rdma-core " RDMA_TRACE_UPSTREAM

#endif
