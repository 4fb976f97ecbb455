/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef MLX4_TRACE_SITES_H
#define MLX4_TRACE_SITES_H

#include <infiniband/mlx4dv.h>

#include <libibverbs/trace_shim.h>

#if TRACE_HAS_LOADER && !defined(RDMA_TRACE_WRAPPERS)
RDMA_TRACE_RENAME(mlx4dv_create_qp);
#endif

#endif
