// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "devices.h"

/* SYSFS_PATH moves sysfs for libibverbs too. */
void find_in_devices(const char *pattern, glob_t *found)
{
	g_autofree char *whole = g_build_filename(g_getenv("SYSFS_PATH") ?: "/sys",
						  "class/infiniband", pattern, NULL);

	glob(whole, 0, NULL, found);
}

bool check_devices(char **names, struct fault *fault)
{
	GString *list = g_string_new(NULL);
	glob_t devices = {};
	size_t i;

	find_in_devices("*", &devices);
	for (i = 0; i < devices.gl_pathc; i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "", basename(devices.gl_pathv[i]));
	globfree(&devices);
	*names = g_string_free(list, FALSE);
	return i || fault_set(fault,
			      "Load the adapter's driver, or make a Soft-RoCE device with "
			      "`rdma link add rxe0 type rxe netdev INTERFACE`.",
			      "this machine has no RDMA device");
}

/* A counter that the port lacks has no file, or cannot be read, or reads "N/A". */
static void add_counters(struct json_object *counters, const char *port, const char *group)
{
	g_autofree char *folder = g_build_filename(port, group, NULL);
	g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
	const char *name;

	while (files && (name = g_dir_read_name(files))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *text = NULL;
		guint64 value;

		/* lifespan is a setting. */
		if (strcmp(name, "lifespan") != 0 && g_file_get_contents(path, &text, NULL, NULL) &&
		    g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXUINT64, &value, NULL))
			json_object_object_add(counters, name, json_object_new_uint64(value));
	}
}

struct json_object *read_port_counters(const char *folder)
{
	struct json_object *counters = json_object_new_object();

	add_counters(counters, folder, "counters");
	add_counters(counters, folder, "hw_counters");
	return counters;
}

const char *read_port_state(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "state", NULL);
	g_autofree char *text = NULL;

	/* Such as "4: ACTIVE". */
	if (!g_file_get_contents(path, &text, NULL, NULL) || !strchr(text, ':'))
		return NULL;
	return g_intern_string(g_strstrip(strchr(text, ':') + 1));
}
