// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* In place of the LTTng back end, for -DTRACE_LTTNG=OFF. */
#include "record/collector.h"

static bool refuse(struct settings *settings, struct fault *fault)
{
	return fault_set(fault, "Use the ring, or a build with -DTRACE_LTTNG=ON.",
			 "--backend lttng, --pid and --relay need LTTng, and this build has none");
}

const struct collector lttng_collector = { .name = "lttng", .choose_sizes = refuse };
