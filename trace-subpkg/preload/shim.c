// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The preload's own shim, with the sites of librdmacm and libibumad. */
#include <unistd.h>

#define RDMA_CATALOGUE "trace-subpkg/preload/events.h"
#include <libibverbs/trace_expand.h>

#include <libibverbs/trace_define.h>
#include <libibverbs/trace_note.h>

RDMA_TRACE_SHIM(rdma_trace_sites);
