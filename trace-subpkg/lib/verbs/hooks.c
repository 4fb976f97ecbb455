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

#define SET_HOOK(name) .name = hook_##name,
const struct rdma_trace_hooks verbs_hooks = { FOR_EACH_HOOK(SET_HOOK) };
