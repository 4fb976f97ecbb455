/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef MLX5_TRACE_SITES_H
#define MLX5_TRACE_SITES_H

#include <infiniband/mlx5dv.h>

#define RDMA_CATALOGUE "providers/mlx5/events.h"
#include <providers/trace_site.h>

#define RDMA_TRACE_CALLS "providers/mlx5/trace_calls.h"
#include <providers/trace_calls.h>

/* mlx5dv_init_obj() has two versions. The older calls the newer by this name, and is not traced. */
#if TRACE_HAS_LOADER && !defined(RDMA_TRACE_WRAPPERS)
#define TRACED_SYMVER_FUNC(name, tag, version, type, ...) type name(__VA_ARGS__)
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
#define __mlx5dv_init_obj_1_2 mlx5dv_init_obj
#else
#define TRACED_SYMVER_FUNC LATEST_SYMVER_FUNC
#endif

static inline uint32_t mlx5_trace_length(const struct ibv_send_wr *wr)
{
	uint32_t length = 0;
	int i;

	/* Or gcc 16 keeps the list in registers for this, which costs an untraced post 10 instructions. */
	asm volatile("" : : : "memory");
	for (i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length;
}

#endif
