// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include <trace-subpkg/lttng/module.h>

#include "backend.h"
#include "target/target.h"

/* A program that has lost a daemon looks for the next every five seconds. */
#define REGISTER_PATIENCE_US (20 * G_USEC_PER_SEC)

static struct process_status *target(const struct settings *settings, guint i)
{
	return &g_array_index(settings->targets, struct process_status, i);
}

static bool check_loaded(struct process_status *process, struct fault *fault)
{
	pid_t pid = process->pid;
	g_autofree char *maps = NULL;

	if (!process_find(pid, process))
		return fault_set(fault, "Check the number.", "there is no process %d", pid);
	maps = process_file(pid, "maps", NULL);
	if (!maps)
		return fault_set(fault, "Run rdma-trace as its user, or as root.",
				 "process %d (%s) is not open to this user", pid, process->name);
	if (strstr(maps, MODULE_PATH))
		return true;
	if (!strstr(maps, "/libibverbs.so") && !strstr(maps, "/libibumad.so"))
		return fault_set(fault,
				 "Name the process that uses RDMA: it may be a child of this one.",
				 "process %d (%s) has not loaded libibverbs or libibumad", pid,
				 process->name);
	return fault_set(
		fault,
		"Record it by itself, with neither --backend lttng nor --relay; or start it with "
		"RDMA_CORE_TRACE=lttng. If you did, run `rdma-trace doctor`.",
		"process %d (%s) has not loaded LTTng, which happens only as it opens a device",
		pid, process->name);
}

bool attach_prepare(const struct settings *settings, struct fault *fault)
{
	g_auto(GStrv) variables = NULL;
	const char *home;
	guint i;

	if (!attaching_is_allowed(fault))
		return false;
	for (i = 0; i < settings->targets->len; i++)
		if (!check_loaded(target(settings, i), fault))
			return false;

	/* The process looks for a user's daemon in that folder, so ours must be there. */
	variables = process_environment(target(settings, 0)->pid);
	home = g_environ_getenv(variables, "LTTNG_HOME") ?: g_environ_getenv(variables, "HOME");
	if (home && getuid())
		g_setenv("LTTNG_HOME", home, TRUE);
	return true;
}

static bool has_registered(pid_t pid)
{
	struct lttng_domain domain = { .type = LTTNG_DOMAIN_UST };
	struct lttng_handle *handle = CTL(lttng_create_handle)(NULL, &domain);
	struct lttng_event *events = NULL;
	int i, count = CTL(lttng_list_tracepoints)(handle, &events);

	for (i = 0; i < count && events[i].pid != pid; i++)
		;
	free(events);
	CTL(lttng_destroy_handle)(handle);
	return i < count;
}

bool attach(const struct settings *settings, struct fault *fault)
{
	gint64 deadline = g_get_monotonic_time() + REGISTER_PATIENCE_US;
	guint i;

	for (i = 0; i < settings->targets->len; i++) {
		const struct process_status *process = target(settings, i);

		while (!has_registered(process->pid)) {
			if (!process_still_runs(process))
				return fault_set(fault, "Run it under `rdma-trace record`.",
						 "process %d has ended", process->pid);
			if (g_get_monotonic_time() > deadline)
				return fault_set(
					fault,
					"It may be stopped, in a container, under another "
					"LTTNG_HOME, or forked after LTTng was loaded. Run it "
					"under `rdma-trace record`.",
					"process %d (%s) does not reach the LTTng daemon",
					process->pid, process->name);
			recorder_say_busy();
			g_usleep(50000);
		}
		tracees_add(process, process_own_pid(process->pid), true);
	}
	return true;
}
