/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef HNS_TRACE_SITES_H
#define HNS_TRACE_SITES_H

#define RDMA_CATALOGUE "providers/hns/events.h"
#include <providers/trace_site.h>

#if TRACE_HAS_LOADER && !defined(WITHOUT_hnsdv_create_qp)
#include <infiniband/hnsdv.h>
#endif

#define RDMA_TRACE_CALLS "providers/hns/trace_calls.h"
#include <providers/trace_calls.h>

#endif
