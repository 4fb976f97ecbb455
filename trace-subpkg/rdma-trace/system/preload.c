// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "libraries.h"
#include "preload.h"

char *own_libraries(void)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(self ?: "/");
	char *installed = g_canonicalize_filename(TO_LIBRARIES, folder);
	g_autofree char *preload = g_build_filename(installed, PRELOAD_PATH, NULL);

	if (!access(preload, F_OK))
		return installed;
	g_free(installed);
	/* In a build's folder, or a bundle. */
	return g_canonicalize_filename("../lib", folder);
}

bool preload_has(const char *stem, char **path, struct fault *fault)
{
	g_autofree char *folder = own_libraries();
	g_autofree char *preload = g_strconcat(folder, "/", stem, PRELOAD_SUFFIX, NULL);

	if (access(preload, R_OK))
		return fault_set(fault, FIX_SUBPACKAGE, "%s: %s", preload, g_strerror(errno));
	if (strpbrk(preload, " :$"))
		return fault_set(fault, "Move it to a folder with a plainer name.",
				 "LD_PRELOAD cannot name %s, for its space, colon or $", preload);
	if (path)
		*path = g_steal_pointer(&preload);
	return true;
}

bool check_preload(char **path, struct fault *fault)
{
	return preload_has(PRELOAD_STEM, path, fault);
}

static void add_to(const char *variable, const char *first, const char *second)
{
	g_autofree char *both =
		g_strconcat(first ?: "", first && *first && second ? ":" : "", second, NULL);

	g_setenv(variable, both, TRUE);
}

/*
 * glibc's dynamic linker expands ${PLATFORM}, so a 32-bit child gets an empty library and no
 * error. musl's does not, and passes over a file that it cannot find. The empty word, which is
 * what a shell makes of it, gives the preload's own name.
 */
static char *name_for_any_child(const char *path)
{
	g_autofree char *stem = g_strndup(path, strlen(path) - strlen(PRELOAD_SUFFIX));
	const char *platform = (const char *)getauxval(AT_PLATFORM);
	g_autofree char *ours = g_strconcat(stem, platform ?: "-", PRELOAD_SUFFIX, NULL);

	if (access(ours, R_OK))
		return g_strdup(path);
	return g_strconcat(stem, "${PLATFORM}", PRELOAD_SUFFIX, NULL);
}

/* First, so that another preload's free() or munmap() does not keep a call from it. */
void preload_first(const char *stem)
{
	const char *others = g_getenv("LD_PRELOAD");
	g_autofree char *path = NULL, *name = NULL;
	g_auto(Fault) fault = {};

	preload_has(stem, &path, &fault);
	if (!path || (others && strstr(others, stem)))
		return;
	name = name_for_any_child(path);
	add_to("LD_PRELOAD", name, others);
}

void preload_for_children(void)
{
	const char *others = g_getenv("LD_PRELOAD");
	g_autofree char *path = NULL, *name = NULL;
	g_auto(Fault) fault = {};

	check_preload(&path, &fault);
	if (!path || (others && strstr(others, PRELOAD_STEM)))
		return;
	name = name_for_any_child(path);
	/* Last, so that another preload's calls to verbs are seen too. */
	add_to("LD_PRELOAD", others, name);
	/* A program with AddressSanitizer would refuse to start behind any preload. */
	add_to("ASAN_OPTIONS", "verify_asan_link_order=0", g_getenv("ASAN_OPTIONS"));
}
