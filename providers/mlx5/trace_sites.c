// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx5's sites. */
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"

#include <libibverbs/trace_define.h>
#include <libibverbs/trace_note.h>

RDMA_TRACE_SHIM(rdma_trace_sites);
