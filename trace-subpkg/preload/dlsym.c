// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A look-up on a library's handle passes a preload by, and that is how NCCL finds verbs.
 * So we stand in for dlsym() and dlvsym() too. They must behave as ever for every other
 * name, in every process, before any constructor or sanitizer is ready.
 */
#include <dlfcn.h>

#include "next.h"
#include "preload.h"

static void *known_dlsym, *known_dlvsym;

#define REAL(name) ((typeof(name) *)next_symbol(&known_##name, #name))

void *real_dlsym(void *handle, const char *name)
{
	/* volatile, so that this is no tail call: RTLD_NEXT must be the one after us. */
	void *volatile found = REAL(dlsym)(handle, name);

	return found;
}

/*
 * glibc takes RTLD_NEXT and RTLD_DEFAULT to be relative to the return address, so the
 * plain calls must be jumps. These are the processors on which compilers make them so.
 */
#if defined(__x86_64__) || defined(__aarch64__)
__attribute__((visibility("default"))) void *dlsym(void *handle, const char *name)
{
	int call = handle == RTLD_NEXT ? -1 : call_named(name);

	if (call < 0)
		return REAL(dlsym)(handle, name);
	return substitute(call, REAL(dlsym)(handle, name), __builtin_return_address(0));
}

__attribute__((visibility("default"))) void *dlvsym(void *handle, const char *name,
						    const char *version)
{
	int call = handle == RTLD_NEXT ? -1 : call_named(name);

	if (call < 0)
		return REAL(dlvsym)(handle, name, version);
	return substitute(call, REAL(dlvsym)(handle, name, version), __builtin_return_address(0));
}
#endif
