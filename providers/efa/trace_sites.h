/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef EFA_TRACE_SITES_H
#define EFA_TRACE_SITES_H

#include <infiniband/efadv.h>

#define RDMA_CATALOGUE "providers/efa/events.h"
#include <providers/trace_site.h>

#define RDMA_TRACE_CALLS "providers/efa/trace_calls.h"
#include <providers/trace_calls.h>

#endif
