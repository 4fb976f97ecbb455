// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* In place of lttng.c, for -DTRACE_LTTNG=OFF. */
#include "checks.h"
#include "verdicts.h"

void examine_module(const char *trace_library)
{
}

void examine_lttng(void)
{
	verdict_skipped("LTTng", "this build has only the ring");
}
