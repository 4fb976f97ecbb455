// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <unistd.h>

#include "links.h"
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

bool check_preload(char **path, struct fault *fault)
{
	g_autofree char *folder = own_libraries();
	g_autofree char *preload = g_build_filename(folder, PRELOAD_PATH, NULL);

	if (access(preload, R_OK))
		return fault_set(fault, FIX_SUBPACKAGE, "%s: %s", preload, g_strerror(errno));
	if (strpbrk(preload, " :$"))
		return fault_set(fault, "Move it to a folder with a plainer name.",
				 "LD_PRELOAD cannot name %s, for its space, colon or $", preload);
	if (path)
		*path = g_steal_pointer(&preload);
	return true;
}

static void add_to(const char *variable, const char *first, const char *second)
{
	g_autofree char *both =
		g_strconcat(first ?: "", first && *first && second ? ":" : "", second, NULL);

	g_setenv(variable, both, TRUE);
}

void preload_for_children(void)
{
	const char *others = g_getenv("LD_PRELOAD");
	g_autofree char *path = NULL;
	g_auto(Fault) fault = {};

	if (!check_preload(&path, &fault) || (others && strstr(others, PRELOAD_PATH)))
		return;
	/* Last, so that another preload's calls to verbs are seen too. */
	add_to("LD_PRELOAD", others, path);
	/* A program with AddressSanitizer would refuse to start behind any preload. */
	add_to("ASAN_OPTIONS", "verify_asan_link_order=0", g_getenv("ASAN_OPTIONS"));
}
