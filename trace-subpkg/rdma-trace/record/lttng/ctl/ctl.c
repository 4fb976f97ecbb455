// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>

#include "ctl.h"

/* Releases before 2.13 have the same soname, but not this. */
#define NEWEST_FUNCTION "lttng_register_trigger_with_name"

static void *library;

bool lttng_ctl_load(struct fault *fault)
{
	library = library ?: dlopen(LTTNG_CTL_SONAME, RTLD_NOW);
	if (library && dlsym(library, NEWEST_FUNCTION))
		return true;
	return fault_set(fault, FIX_LTTNG_TOOLS, "%s", dlerror());
}

void *lttng_ctl_find(const char *name)
{
	g_assert(library);
	return dlsym(library, name);
}
