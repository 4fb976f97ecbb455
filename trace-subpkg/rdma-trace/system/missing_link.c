// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include <glib.h>

#include "missing_link.h"

/* SYSFS_PATH moves sysfs for libibverbs too. */
static bool find_in_class(const char *pattern, glob_t *found)
{
	g_autofree char *whole =
		g_build_filename(g_getenv("SYSFS_PATH") ?: "/sys", "class", pattern, NULL);

	return !glob(whole, 0, NULL, found);
}

/* One node that opens is enough: a container is often given only some. */
static const char *check_nodes(const glob_t *nodes, char **name)
{
	const char *link = NULL;

	for (size_t i = 0; i < nodes->gl_pathc; i++) {
		g_autofree char *node =
			g_build_filename("/dev/infiniband", basename(nodes->gl_pathv[i]), NULL);
		int fd = open(node, O_RDWR | O_CLOEXEC);
		bool refused = fd < 0 && (errno == EACCES || errno == EPERM);

		if (fd >= 0) {
			close(fd);
			return NULL;
		}
		if (link && !refused)
			continue;
		link = refused ? "permission" : "node";
		g_free(*name);
		*name = g_steal_pointer(&node);
	}
	return link;
}

/* libibverbs lists only the devices that a provider has taken. It cannot be unloaded. */
static bool lists_no_device(const char *library)
{
	void *handle = dlopen(library, RTLD_NOW);
	void *(*get_list)(int *count) = handle ? dlsym(handle, "ibv_get_device_list") : NULL;
	void (*free_list)(void *list) = handle ? dlsym(handle, "ibv_free_device_list") : NULL;
	int count = 0;
	void *list = get_list && free_list ? get_list(&count) : NULL;

	if (!list)
		return false;
	free_list(list);
	return !count;
}

const char *missing_link(const char *library, char **name)
{
	glob_t devices = {}, nodes = {};
	const char *link = "driver";

	*name = NULL;
	if (find_in_class("infiniband/*", &devices)) {
		*name = g_path_get_basename(devices.gl_pathv[0]);
		link = find_in_class("infiniband_verbs/uverbs*", &nodes) ?
			       check_nodes(&nodes, name) :
			       "module";
	}
	if (!link && library && lists_no_device(library)) {
		link = "provider";
		g_free(*name);
		*name = g_path_get_basename(devices.gl_pathv[0]);
	}
	globfree(&devices);
	globfree(&nodes);
	return link;
}
