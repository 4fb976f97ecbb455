/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched device.c and verbs.c. */
#ifndef RDMA_TRACE_HOOKS_H
#define RDMA_TRACE_HOOKS_H

#include <infiniband/driver.h>

#include "trace_abi2.h"
#include "trace_shim.h"

#if TRACE_HAS_LOADER
#define TRACED(name) name##_untraced
#define TRACED_SYMVER_FUNC(name, tag, version, type, ...) type name##_untraced(__VA_ARGS__)

RDMA_TRACE_HIDDEN extern const struct rdma_trace_verbs2 rdma_trace_verbs;

RDMA_TRACE_UNTRACED(verbs_open_device);
RDMA_TRACE_UNTRACED(ibv_import_device);
RDMA_TRACE_UNTRACED(ibv_get_async_event);
RDMA_TRACE_UNTRACED(ibv_ack_async_event);
RDMA_TRACE_UNTRACED(ibv_reg_mr_iova2);
RDMA_TRACE_UNTRACED(ibv_reg_dmabuf_mr);
RDMA_TRACE_UNTRACED(ibv_rereg_mr);
RDMA_TRACE_UNTRACED(ibv_create_comp_channel);
RDMA_TRACE_UNTRACED(ibv_destroy_comp_channel);
RDMA_TRACE_UNTRACED(ibv_get_cq_event);
RDMA_TRACE_UNTRACED(ibv_ack_cq_events);
#else
#define TRACED(name) name
#define TRACED_SYMVER_FUNC LATEST_SYMVER_FUNC
#endif

#endif
