// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What only the LTTng back end needs, so none of it counts as broken. */
#include <dlfcn.h>

#include <trace-subpkg/lttng/internals.h>
#include <trace-subpkg/lttng/module.h>

#include "checks.h"
#include "record/lttng/ctl/buffers.h"
#include "record/lttng/ctl/ctl.h"
#include "verdicts.h"

static void examine_release(void)
{
	const char *why;
	const struct lttng_release *release = internals_find_release(&why);
	g_auto(Fault) fault = {};

	if (release) {
		verdict_ok("LTTng-UST", "%s, which the mode auto loads when a session wants it",
			   release->name);
		return;
	}
	fault_set(&fault,
		  "RDMA_CORE_TRACE=lttng and --backend lttng do load it. It can then abort or hang "
		  "a program that calls closefrom(), chroot() or pthread_exit(). The ring is not "
		  "affected.",
		  "the mode auto does not load it, because %s", why);
	verdict_warning("LTTng-UST", &fault);
}

void examine_module(const char *trace_library)
{
	g_autofree char *folder = g_path_get_dirname(trace_library);
	g_autofree char *path = g_build_filename(folder, MODULE_PATH, NULL);
	void *library = dlopen(path, RTLD_NOW);
	g_auto(Fault) fault = {};

	if (library && dlsym(library, MODULE_SYMBOL)) {
		verdict_ok("LTTng module", "%s", path);
		examine_release();
		return;
	}
	fault_set(&fault,
		  "The ring works without it. For LTTng, reinstall the rdma-core-trace package, "
		  "and liblttng-ust with it.",
		  "%s", dlerror());
	verdict_warning("LTTng module", &fault);
}

static bool check_lttng_tools(char **version, struct fault *fault)
{
	static const char fix[] =
		"Only --backend lttng and --relay need it: install lttng-tools 2.13 or later.";
	g_autoptr(GError) error = NULL;
	char *minor;

	if (!g_spawn_command_line_sync("lttng-sessiond --version", version, NULL, NULL, &error))
		return fault_set(fault, fix, "%s", error->message);
	g_strstrip(*version);
	if (strtol(*version, &minor, 10) * 100 + strtol(minor + (*minor == '.'), NULL, 10) < 213)
		return fault_set(fault, fix, "lttng-sessiond is version \"%s\"", *version);
	return true;
}

static void examine_daemon(void)
{
	g_autofree char *version = NULL;
	g_auto(Fault) fault = {};

	if (check_lttng_tools(&version, &fault))
		verdict_ok("LTTng", "lttng-sessiond %s", version);
	else
		verdict_warning("LTTng", &fault);

	if (lttng_ctl_load(&fault) && CTL(lttng_session_daemon_alive)() == 1)
		verdict_ok("daemon", "one is running, and the LTTng back end will use it");
	else
		verdict_ok("daemon",
			   "none runs for this user, so the LTTng back end will start its own");
}

static void examine_room(void)
{
	g_autofree char *size = NULL, *total = NULL;
	g_auto(Fault) fault = {};
	struct buffers buffers;

	if (!buffers_choose(&buffers, 0, false, 1, &fault)) {
		verdict_warning("/dev/shm", &fault);
		return;
	}
	size = size_in_words(buffers.requests);
	total = size_in_words(buffers_total(&buffers));
	if (buffers.requests >= BUFFER_DEFAULT / 8) {
		verdict_ok("/dev/shm", "LTTng takes %s, with %s per CPU for requests", total, size);
		return;
	}
	fault_set(&fault, FIX_SHM,
		  "there is room for only %s per CPU, so LTTng will lose a busy program's events",
		  size);
	verdict_warning("/dev/shm", &fault);
}

void examine_lttng(void)
{
	examine_daemon();
	examine_room();
}
