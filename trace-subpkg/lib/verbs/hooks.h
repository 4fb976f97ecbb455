/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The functions behind struct rdma_trace_hooks, each in its object's file. */
#ifndef RDMA_TRACE_VERBS_HOOKS_H
#define RDMA_TRACE_VERBS_HOOKS_H

#include <libibverbs/trace_abi.h>

/* begin() holds signals, and each hook that takes its result releases them. */
/* clang-format off */
#define FOR_EACH_HOOK(X) \
	X(begin) X(opened_device) X(created_comp_channel) X(created_cq) X(created_qp) \
	X(created_plain_qp) X(created_wq) X(registered_mr) X(registered_dmabuf_mr) \
	X(reregistered_mr) X(acking_cq_events) X(acking_async_event) X(destroy_comp_channel) \
	X(get_cq_event) X(get_async_event) X(created_devx) X(commanded) X(registered_umem) \
	X(created_mkey) X(destroy_direct) X(exposed_mlx5) X(exposed_efa_cq) X(ending)
/* clang-format on */

#define DECLARE_HOOK(name) typeof(*((struct rdma_trace_hooks *)0)->name) hook_##name;
FOR_EACH_HOOK(DECLARE_HOOK)

#endif
