// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* dump --core: core files, host by host. */
#include <trace-subpkg/abi/live.h>

#include "ctf/write/folder.h"
#include "dumped.h"
#include "target/core.h"

#define PATIENCE_US (60 * G_TIME_SPAN_SECOND)

/* A core that names no host is taken for one of its own, so that no two hosts' numbers are mixed. */
static const char *host_of(struct target *target, char **variables, const char *path)
{
	g_autofree char *file = g_path_get_basename(path);
	g_autofree char *unknown = g_strconcat("host-of-", file, NULL);
	char name[sizeof(((struct live_root *)0)->host)] = "";

	if (target_find_root(target) == TARGET_HAS_LIBRARY)
		target_read_text(target, target->root + offsetof(struct live_root, host), name,
				 sizeof(name));
	if (!*name)
		g_strlcpy(name, g_environ_getenv(variables, "SLURMD_NODENAME") ?: unknown,
			  sizeof(name));
	return g_intern_string(
		g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._", '_'));
}

static bool read_core(struct dumped *dumped, const char *path, const char **host,
		      struct fault *fault)
{
	struct target *target = &dumped->look.target;
	g_autoptr(GBytes) results = NULL;
	g_auto(GStrv) variables = NULL;
	bool whole = false;

	if (!core_open(target, path, fault))
		return false;
	variables = core_environment(target);
	dumped->identity = (struct identity){ .uid = target->core->uid, .placement.rank = -1 };
	if (variables) {
		dumped->identity.environment = ENVIRONMENT_WHOLE;
		identity_take_variables(&dumped->identity, variables);
	}
	*host = host_of(target, variables, path);
	if (subprocess_start(
		    &dumped->subprocess,
		    &(struct subprocess_work){ look_twice, &dumped->look, { target->memory } },
		    fault))
		results = subprocess_finish(&dumped->subprocess,
					    g_get_monotonic_time() + PATIENCE_US, &whole);
	target_close(target);
	if (whole)
		dumped->capture = capture_with_stacks(results, 0);
	else if (results)
		fault_set(fault, "Try it with gdb.", "%s is too damaged or too slow to read", path);
	return whole;
}

static bool is_new(const GPtrArray *cores, const struct dumped *dumped, const char *path,
		   struct fault *fault)
{
	pid_t pid = dumped->look.target.status.pid;

	for (guint i = 0; cores && i < cores->len; i++)
		if (((struct dumped *)cores->pdata[i])->look.target.status.pid == pid)
			return fault_set(fault, "Dump it by itself.",
					 "%s is a second core with the pid %d on its host", path,
					 pid);
	return true;
}

unsigned int save_cores(char **paths, const char *folder, GPtrArray *saved)
{
	g_autoptr(GHashTable) hosts =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	unsigned int left_out = 0;
	GHashTableIter each;
	const char *host;
	GPtrArray *cores;

	for (; *paths; paths++) {
		struct dumped *dumped = g_new0(struct dumped, 1);
		g_auto(Fault) fault = {};

		if (!read_core(dumped, *paths, &host, &fault) ||
		    !is_new(g_hash_table_lookup(hosts, host), dumped, *paths, &fault)) {
			fault_print(&fault, "left out");
			left_out++;
			dumped_free(dumped);
			continue;
		}
		if (!g_hash_table_contains(hosts, host))
			g_hash_table_insert(hosts, (void *)host,
					    g_ptr_array_new_with_free_func(dumped_free));
		g_ptr_array_add(g_hash_table_lookup(hosts, host), dumped);
	}
	for (g_hash_table_iter_init(&each, hosts);
	     g_hash_table_iter_next(&each, (void **)&host, (void **)&cores);) {
		g_autofree char *own = g_strdup_printf("%s/cores-%s", folder, host);
		g_auto(Fault) fault = {};
		bool is_claimed = folder_claim(own, &fault);

		save_begin(host);
		if (is_claimed && save_dump(own, cores, false, &fault)) {
			while (cores->len)
				g_ptr_array_add(saved, g_ptr_array_steal_index(cores, 0));
			continue;
		}
		if (is_claimed)
			folder_abandon(own);
		fault_print(&fault, "left out");
		left_out += cores->len;
	}
	return left_out;
}
