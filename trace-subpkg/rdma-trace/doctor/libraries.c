// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From the program to LTTng-UST. */
#include <trace_config.h>

#include "checks.h"
#include "system/libraries.h"
#include "verdicts.h"

/*
 * Says whether the shim or the preload will trace the library. used says whether the program
 * links to it. One that does not may still load it, so it is checked anyway.
 */
static bool examine_way_in(const char *program, const char *soname, struct base_library *base,
			   bool *used, struct fault *fault)
{
	g_autofree char *path = program ? library_of(program, soname) : NULL;

	*used = path;
	if (!check_base_library(path ?: soname, base, fault))
		return false;
	if (base->upstream) {
		verdict_ok("shim", "%s, of rdma-core %s", base->path, base->upstream);
		return true;
	}
	fault_set(
		fault,
		"That way does not see the providers' own events, a process that record did not "
		"start, or one that loses LD_PRELOAD. The rdma-core-trace build of the library does.",
		"%s has none, so record enters it with a preload", base->path);
	verdict_warning("shim", fault);
	return true;
}

static void examine_companion(const char *program, const char *soname)
{
	struct base_library base = {};
	g_auto(Fault) fault = {};
	bool used;

	/* One that is neither used nor installed needs no way in. */
	if (!examine_way_in(program, soname, &base, &used, &fault) && base.path &&
	    (used || !program))
		verdict_warning("shim", &fault);
	base_library_clear(&base);
}

static void examine_subpackage(const struct base_library *verbs)
{
	g_autofree char *path = NULL;
	g_auto(Fault) fault = {};

	if (!check_trace_library(verbs, &path, &fault)) {
		verdict_broken("subpackage", &fault);
		verdict_skipped("LTTng module", "it needs the subpackage");
		return;
	}
	verdict_ok("subpackage", "%s", path);
	examine_module(path);
	verdict_ok("versions", "this knows the events of rdma-core " RDMA_TRACE_UPSTREAM
			       ", and serves any release");
}

char *examine_libraries(const char *program)
{
	struct base_library verbs = {};
	g_auto(Fault) fault = {};
	bool used, entered;

	if (program && check_program(program, &fault))
		verdict_ok("program", "%s", program);
	else if (program)
		verdict_broken("program", &fault);

	entered = examine_way_in(program, "libibverbs.so.1", &verbs, &used, &fault);
	if (!entered)
		verdict_broken("shim", &fault);
	if (program && !used) {
		fault_set(&fault,
			  "That is fine if it loads one later or runs other programs. One that is "
			  "linked statically cannot be recorded.",
			  "%s does not link to a shared libibverbs", program);
		verdict_warning("program", &fault);
	}
	examine_companion(program, "librdmacm.so.1");
	examine_companion(program, "libibumad.so.3");

	if (entered)
		examine_subpackage(&verbs);
	else
		verdict_skipped("subpackage", "it needs a way in");
	g_free(verbs.upstream);
	return verbs.path;
}
