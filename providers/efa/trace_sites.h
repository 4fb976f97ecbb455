/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef EFA_TRACE_SITES_H
#define EFA_TRACE_SITES_H

#include <infiniband/efadv.h>

#define RDMA_CATALOGUE "providers/efa/events.h"
#include <providers/trace_site.h>

#if TRACE_HAS_LOADER && !defined(RDMA_TRACE_WRAPPERS)
RDMA_TRACE_RENAME(efadv_create_cq);
RDMA_TRACE_RENAME(efadv_create_driver_qp);
RDMA_TRACE_RENAME(efadv_create_qp_ex);
#endif

#endif
