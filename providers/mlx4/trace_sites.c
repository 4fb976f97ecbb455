// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* mlx4 has no sites, but its shim gets the hooks. */
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"

#include <libibverbs/trace_note.h>

RDMA_TRACE_SHIM(NULL);
