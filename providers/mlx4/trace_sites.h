/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef MLX4_TRACE_SITES_H
#define MLX4_TRACE_SITES_H

#include <infiniband/mlx4dv.h>

#include <libibverbs/trace_shim.h>

#define RDMA_TRACE_CALLS "providers/mlx4/trace_calls.h"
#include <providers/trace_calls.h>

#endif
