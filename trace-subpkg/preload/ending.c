// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells the trace library when the process ends. UCX aborts right after an error completion. */
#include <stdlib.h>

#include <libibverbs/trace_shim.h>

#include "next.h"
#include "preload.h"

static __attribute__((destructor)) void say_ending(void)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	if (hooks)
		hooks->ending();
}

/* Under its own name it would be noreturn, and so could not end in a jump that leaves no frame. */
__attribute__((visibility("default"))) void abort_traced(void) asm("abort");

void abort_traced(void)
{
	static void *known;

	say_ending();
	((any_function)next_symbol(&known, "abort"))();
}
