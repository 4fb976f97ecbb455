/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched cma.c. */
#ifndef RDMACM_TRACE_HOOKS_H
#define RDMACM_TRACE_HOOKS_H

#include <rdma/rdma_cma.h>

#include <libibverbs/trace_shim.h>

#if TRACE_HAS_SITES
#define TRACED(name) name##_untraced
#define TRACED_STATIC

RDMA_TRACE_HIDDEN int rdma_create_id2(struct rdma_event_channel *channel, struct rdma_cm_id **id,
				      void *context, enum rdma_port_space ps,
				      enum ibv_qp_type qp_type);

RDMA_TRACE_UNTRACED(rdma_create_event_channel);
RDMA_TRACE_UNTRACED(rdma_create_id2);
RDMA_TRACE_UNTRACED(rdma_destroy_id);
RDMA_TRACE_UNTRACED(rdma_bind_addr);
RDMA_TRACE_UNTRACED(rdma_resolve_addr);
RDMA_TRACE_UNTRACED(rdma_resolve_route);
RDMA_TRACE_UNTRACED(rdma_connect);
RDMA_TRACE_UNTRACED(rdma_listen);
RDMA_TRACE_UNTRACED(rdma_accept);
RDMA_TRACE_UNTRACED(rdma_reject);
RDMA_TRACE_UNTRACED(rdma_reject_ece);
RDMA_TRACE_UNTRACED(rdma_disconnect);
RDMA_TRACE_UNTRACED(rdma_ack_cm_event);
RDMA_TRACE_UNTRACED(rdma_establish);
RDMA_TRACE_UNTRACED(rdma_get_cm_event);
#else
#define TRACED(name) name
#define TRACED_STATIC static
#endif

#endif
