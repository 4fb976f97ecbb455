// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* In place of the files that load LTTng, for -DTRACE_LTTNG=OFF. */
#include <libibverbs/trace_complain.h>

#include "library.h"

bool lttng_session_wants_events(void)
{
	return false;
}

const struct backend *lttng_load(bool loud)
{
	static const char why[] = RDMA_TRACE_SONAME " was built without LTTng";
	static int said;

	if (loud && !__atomic_exchange_n(&said, 1, __ATOMIC_RELAXED)) {
		rdma_trace_complain("not tracing with LTTng: %s", why);
		if (!recorder_has_ring())
			recorder_untraced(why);
	}
	return NULL;
}

void lttng_before_fork(void)
{
}

void lttng_after_fork_in_parent(void)
{
}

void lttng_after_fork_in_child(void)
{
}
