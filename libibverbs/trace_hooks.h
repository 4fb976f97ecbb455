/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched device.c and verbs.c. */
#ifndef RDMA_TRACE_HOOKS_H
#define RDMA_TRACE_HOOKS_H

#include <infiniband/driver.h>

#include "trace_shim.h"

#if TRACE_HAS_LOADER
#define TRACED(name) name##_untraced
#define TRACED_SYMVER_FUNC(name, tag, version, type, ...) type name##_untraced(__VA_ARGS__)

RDMA_TRACE_HIDDEN extern const struct rdma_trace_verbs rdma_trace_verbs;

RDMA_TRACE_UNTRACED(verbs_open_device);
#define CALL(library, result, name, ...) RDMA_TRACE_UNTRACED(name);
#include "trace_calls.h"
#undef CALL
#else
#define TRACED(name) name
#define TRACED_SYMVER_FUNC LATEST_SYMVER_FUNC
#endif

#endif
