// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <libibverbs/trace_shim.h>

#include "hooks.h"
#include "library.h"
#include "signals.h"

int64_t hook_begin(void)
{
	signals_hold(verbs_hold_signals());
	return rdma_trace_now();
}

#define HOOKS(on_open)                                                                            \
	{                                                                                         \
		.begin = hook_begin, .opened_device = (on_open),                                  \
		.created_comp_channel = hook_created_comp_channel, .created_cq = hook_created_cq, \
		.created_qp = hook_created_qp, .created_plain_qp = hook_created_plain_qp,         \
		.created_wq = hook_created_wq, .registered_mr = hook_registered_mr,               \
		.registered_dmabuf_mr = hook_registered_dmabuf_mr,                                \
		.reregistered_mr = hook_reregistered_mr,                                          \
		.acking_cq_events = hook_acking_cq_events,                                        \
		.acking_async_event = hook_acking_async_event,                                    \
		.destroy_comp_channel = hook_destroy_comp_channel,                                \
		.get_cq_event = hook_get_cq_event, .get_async_event = hook_get_async_event,       \
	}

const struct rdma_trace_hooks *verbs_hooks_for(const char *upstream, bool has_abi2)
{
	static const struct rdma_trace_hooks hooks = HOOKS(hook_opened_device),
					     hooks_56 = HOOKS(hook_opened_device_56),
					     hooks_65 = HOOKS(hook_opened_device_65);

	/* Only libibverbs calls opened_device(), and any later one has ABI 2. */
	if (!has_abi2 && !strcmp(upstream, "56.1"))
		return &hooks_56;
	return !has_abi2 && !strcmp(upstream, "65.0") ? &hooks_65 : &hooks;
}
