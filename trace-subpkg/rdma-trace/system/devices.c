// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "devices.h"

/* A table of partition keys is taken to end after so many empty entries. */
#define PKEYS_BEYOND 8
#define MOST_PKEYS 128

/* SYSFS_PATH moves sysfs for libibverbs too. */
bool find_in_class(const char *pattern, glob_t *found)
{
	g_autofree char *whole =
		g_build_filename(g_getenv("SYSFS_PATH") ?: "/sys", "class", pattern, NULL);

	return !glob(whole, 0, NULL, found);
}

bool check_devices(char **names, struct fault *fault)
{
	GString *list = g_string_new(NULL);
	glob_t devices = {};
	size_t i;

	find_in_class("infiniband/*", &devices);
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

const char *read_port_firmware(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "../../fw_ver", NULL);
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_intern_string(g_strstrip(text)) :
							      "";
}

void read_port_pkeys(const char *folder, GPtrArray *pkeys)
{
	guint used = 0;

	while (pkeys->len < MIN(used + PKEYS_BEYOND, MOST_PKEYS)) {
		g_autofree char *path = g_strdup_printf("%s/pkeys/%u", folder, pkeys->len);
		g_autofree char *text = NULL;
		guint key;

		if (!g_file_get_contents(path, &text, NULL, NULL))
			break;
		key = (guint)g_ascii_strtoull(text, NULL, 16);
		g_ptr_array_add(pkeys, GUINT_TO_POINTER(key));
		used = key ? pkeys->len : used;
	}
	g_ptr_array_set_size(pkeys, (gint)used);
}

bool check_ports(struct fault *fault)
{
	g_autoptr(GString) idle = g_string_new(NULL);
	glob_t devices = {};

	find_in_class("infiniband/*", &devices);
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		const char *name = basename(devices.gl_pathv[i]), *state = NULL;
		g_autofree char *pattern = g_strdup_printf("infiniband/%s/ports/*", name);
		glob_t ports = {};

		find_in_class(pattern, &ports);
		for (size_t j = 0; j < ports.gl_pathc && !g_str_has_prefix(state ?: "", "ACTIVE");
		     j++)
			state = read_port_state(ports.gl_pathv[j]) ?: state;
		if (state && !g_str_has_prefix(state, "ACTIVE"))
			g_string_append_printf(idle, "%s%s (%s)", idle->len ? ", " : "", name,
					       state);
		globfree(&ports);
	}
	globfree(&devices);
	return !idle->len ||
	       fault_set(fault,
			 "If a job needs it, check the link, and on InfiniBand the subnet manager.",
			 "no port is active on %s", idle->str);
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
