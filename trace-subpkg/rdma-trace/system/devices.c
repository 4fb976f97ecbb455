// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glob.h>
#include <string.h>

#include "devices.h"
#include "text.h"

/* SYSFS_PATH moves sysfs for libibverbs too. */
static void find_in_devices(const char *pattern, glob_t *found)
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

/* folder is .../DEVICE/ports/NUMBER. */
static struct json_object *find_port(struct json_object *ports, const char *folder)
{
	g_auto(GStrv) parts = g_strsplit(folder, "/", 0);
	guint last = g_strv_length(parts) - 1;
	struct json_object *device = text_for_json(parts[last - 2]), *port;
	int number = g_ascii_strtoll(parts[last], NULL, 10);
	size_t i;

	for (i = 0; (port = json_object_array_get_idx(ports, i)); i++) {
		if (json_object_equal(json_object_object_get(port, "device"), device) &&
		    json_object_get_int(json_object_object_get(port, "port")) == number) {
			json_object_put(device);
			return port;
		}
	}
	port = json_object_new_object();
	json_object_object_add(port, "device", device);
	json_object_object_add(port, "port", json_object_new_int(number));
	json_object_object_add(port, "start", NULL);
	json_object_object_add(port, "end", NULL);
	json_object_array_add(ports, port);
	return port;
}

static void add_state(struct json_object *port, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "state", NULL);
	g_autofree char *text = NULL;

	/* Such as "4: ACTIVE". */
	if (g_file_get_contents(path, &text, NULL, NULL) && strchr(text, ':'))
		json_object_object_add(port, "state",
				       text_for_json(g_strstrip(strchr(text, ':') + 1)));
}

void read_port_counters(struct json_object *ports, const char *when)
{
	glob_t folders = {};
	size_t i;

	find_in_devices("*/ports/*", &folders);
	for (i = 0; i < folders.gl_pathc; i++) {
		struct json_object *counters = json_object_new_object();
		struct json_object *port = find_port(ports, folders.gl_pathv[i]);

		add_counters(counters, folders.gl_pathv[i], "counters");
		add_counters(counters, folders.gl_pathv[i], "hw_counters");
		json_object_object_add(port, when, counters);
		add_state(port, folders.gl_pathv[i]);
	}
	globfree(&folders);
}
