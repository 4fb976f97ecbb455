/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The functions behind struct rdma_trace_hooks, each in its object's file. */
#ifndef RDMA_TRACE_VERBS_HOOKS_H
#define RDMA_TRACE_VERBS_HOOKS_H

#include <libibverbs/trace_abi.h>

/* It holds signals, and each hook that takes its result releases them. */
int64_t hook_begin(void);

#define HOOK(name) typeof(*((struct rdma_trace_hooks *)0)->name) hook_##name

HOOK(opened_device);
/* For the shims of ABI 1. */
typeof(hook_opened_device) hook_opened_device_56, hook_opened_device_65;
HOOK(created_comp_channel);
HOOK(created_cq);
HOOK(created_qp);
HOOK(created_plain_qp);
HOOK(created_wq);
HOOK(registered_mr);
HOOK(registered_dmabuf_mr);
HOOK(reregistered_mr);
HOOK(acking_cq_events);
HOOK(acking_async_event);
HOOK(destroy_comp_channel);
HOOK(get_cq_event);
HOOK(get_async_event);

#endif
