// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <libibverbs/trace_shim.h>

#include "hooks.h"
#include "library.h"
#include "signals.h"

int64_t hook_begin(void)
{
	signals_hold(verbs_hold_signals());
	return rdma_trace_now();
}

const struct rdma_trace_hooks verbs_hooks = {
	.begin = hook_begin,
	.opened_device = hook_opened_device,
	.created_comp_channel = hook_created_comp_channel,
	.created_cq = hook_created_cq,
	.created_qp = hook_created_qp,
	.created_plain_qp = hook_created_plain_qp,
	.created_wq = hook_created_wq,
	.registered_mr = hook_registered_mr,
	.registered_dmabuf_mr = hook_registered_dmabuf_mr,
	.reregistered_mr = hook_reregistered_mr,
	.acking_cq_events = hook_acking_cq_events,
	.acking_async_event = hook_acking_async_event,
	.destroy_comp_channel = hook_destroy_comp_channel,
	.get_cq_event = hook_get_cq_event,
	.get_async_event = hook_get_async_event,
};
