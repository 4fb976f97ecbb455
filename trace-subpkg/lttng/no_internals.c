// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* In place of internals/, for -DTRACE_LTTNG_INTERNALS=OFF. */
#include <stddef.h>

#include "internals.h"

const struct lttng_release tested_releases[] = { {} };

const struct lttng_release *internals_find_release(const char **why)
{
	*why = "this build has -DTRACE_LTTNG_INTERNALS=OFF";
	return NULL;
}

const char *internals_make_wait_files(const struct lttng_release *release)
{
	return NULL;
}

void internals_start(void)
{
}

void internals_after_fork_in_child(void)
{
}
