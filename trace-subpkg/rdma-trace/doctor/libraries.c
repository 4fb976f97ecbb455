// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From the program to LTTng-UST. */
#include <dlfcn.h>

#include <trace-subpkg/lttng/module.h>

#include "checks.h"
#include "system/links.h"
#include "verdicts.h"

/* A program that does not link to the library may still load it. */
static bool examine_shim(const char *program, const char *soname, struct base_library *base,
			 bool *used, struct fault *fault)
{
	g_autofree char *path = program ? library_of(program, soname) : NULL;

	*used = path;
	if (!check_shim(path ?: soname, base, fault))
		return false;
	verdict_ok("shim", "%s, of rdma-core %s", base->path, base->upstream);
	return true;
}

static void examine_kin(const char *program, const char *soname, const struct base_library *verbs)
{
	struct base_library base = {};
	g_auto(Fault) fault = {};
	bool used;

	/* One that is neither used nor installed needs no shim. */
	if (!examine_shim(program, soname, &base, &used, &fault)) {
		if (base.path && (used || !program))
			verdict_warning("shim", &fault);
	} else if (verbs->upstream && !g_str_equal(base.upstream, verbs->upstream)) {
		fault_set(&fault, "Install both from one build.",
			  "%s is of rdma-core %s, but %s of %s", base.path, base.upstream,
			  verbs->path, verbs->upstream);
		verdict_warning("versions", &fault);
	}
	base_library_clear(&base);
}

static void examine_module(const char *trace_library)
{
	g_autofree char *folder = g_path_get_dirname(trace_library);
	g_autofree char *path = g_build_filename(folder, MODULE_PATH, NULL);
	void *library = dlopen(path, RTLD_NOW);
	g_auto(Fault) fault = {};

	if (library && dlsym(library, MODULE_SYMBOL)) {
		verdict_ok("LTTng module", "%s", path);
		return;
	}
	fault_set(&fault,
		  "The ring works without it. For LTTng, reinstall the rdma-core-trace package, "
		  "and liblttng-ust with it.",
		  "%s", dlerror());
	verdict_warning("LTTng module", &fault);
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
	if (g_str_equal(verbs->upstream, RDMA_TRACE_UPSTREAM)) {
		verdict_ok("versions", "all of rdma-core " RDMA_TRACE_UPSTREAM);
		return;
	}
	fault_set(&fault, "Install the rdma-core-trace-tools that goes with the libraries.",
		  "rdma-trace is of rdma-core " RDMA_TRACE_UPSTREAM ", but the libraries of %s",
		  verbs->upstream);
	verdict_warning("versions", &fault);
}

char *examine_libraries(const char *program)
{
	struct base_library verbs = {};
	g_auto(Fault) fault = {};
	bool used;

	if (program && check_program(program, &fault))
		verdict_ok("program", "%s", program);
	else if (program)
		verdict_broken("program", &fault);

	if (!examine_shim(program, "libibverbs.so.1", &verbs, &used, &fault))
		verdict_broken("shim", &fault);
	if (program && !used) {
		fault_set(&fault,
			  "That is fine if it loads one later or runs other programs. One that is "
			  "linked statically cannot be recorded.",
			  "%s does not link to a shared libibverbs", program);
		verdict_warning("program", &fault);
	}
	examine_kin(program, "librdmacm.so.1", &verbs);
	examine_kin(program, "libibumad.so.3", &verbs);

	if (verbs.upstream)
		examine_subpackage(&verbs);
	else
		verdict_skipped("subpackage", "it needs the shim");
	g_free(verbs.upstream);
	return verbs.path;
}
