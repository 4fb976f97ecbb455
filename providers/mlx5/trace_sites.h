/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Included by the patched provider. */
#ifndef MLX5_TRACE_SITES_H
#define MLX5_TRACE_SITES_H

#include <infiniband/mlx5dv.h>

#define RDMA_CATALOGUE "providers/mlx5/events.h"
#include <providers/trace_site.h>

#define RDMA_TRACE_CALLS "providers/mlx5/trace_calls.h"
#include <providers/trace_calls.h>

static inline uint32_t mlx5_trace_length(const struct ibv_send_wr *wr)
{
	uint32_t length = 0;
	int i;

	for (i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length;
}

#endif
