// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* LTTng's daemon, and what the machine must give. */
#include <glob.h>
#include <unistd.h>

#include <libibverbs/trace_mode.h>

#include "checks.h"
#include "system/buffers.h"
#include "system/devices.h"
#include "system/lttng_ctl.h"
#include "verdicts.h"

static void examine_mode(void)
{
	const char *text = g_getenv("RDMA_CORE_TRACE");
	int mode = rdma_trace_parse_mode(text ?: "", RDMA_TRACE_AUTO);
	g_auto(Fault) fault = {};

	if (mode > RDMA_TRACE_OFF) {
		verdict_ok("mode", "RDMA_CORE_TRACE is %s", text && *text ? text : "not set");
		return;
	}
	fault_set(
		&fault,
		"`rdma-trace record` sets it for its command. Elsewhere use auto, or any of lttng, "
		"usdt and counters.",
		"RDMA_CORE_TRACE=%s %s", text, mode < 0 ? "is not valid" : "turns tracing off");
	verdict_warning("mode", &fault);
}

static bool check_lttng_tools(char **version, struct fault *fault)
{
	static const char fix[] = "Install the lttng-tools package, version 2.13 or later.";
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
		verdict_broken("LTTng", &fault);

	if (lttng_ctl_load(&fault) && lttng_session_daemon_alive() == 1)
		verdict_ok("daemon", "one is running, and record will use it");
	else
		verdict_ok("daemon", "none runs for this user, so record will start its own");
}

static void examine_room(void)
{
	g_autofree char *size = NULL, *total = NULL;
	g_auto(Fault) fault = {};
	struct buffers buffers;

	if (!buffers_choose(&buffers, 0, false, &fault)) {
		verdict_broken("/dev/shm", &fault);
		return;
	}
	size = size_in_words(buffers.requests);
	total = size_in_words(buffers_total(&buffers));
	if (buffers.requests >= BUFFER_DEFAULT / 8) {
		verdict_ok("/dev/shm", "a recording takes %s, with %s per CPU for requests", total,
			   size);
		return;
	}
	fault_set(&fault, FIX_SHM,
		  "there is room for only %s per CPU, so a busy program will lose events", size);
	verdict_warning("/dev/shm", &fault);
}

static void examine_devices(void)
{
	g_autofree char *names = NULL;
	g_auto(Fault) fault = {};
	glob_t files = {};
	size_t i;

	if (!check_devices(&names, &fault)) {
		verdict_warning("devices", &fault);
		verdict_skipped("permissions", "there is no device");
		return;
	}
	verdict_ok("devices", "%s", names);

	glob("/dev/infiniband/uverbs*", 0, NULL, &files);
	for (i = 0; i < files.gl_pathc && !fault.cause; i++)
		if (access(files.gl_pathv[i], R_OK | W_OK))
			fault_set(&fault, "Install rdma-core's udev rules, or `chmod a+rw` it.",
				  "%s: %s", files.gl_pathv[i], g_strerror(errno));
	if (!files.gl_pathc)
		fault_set(&fault,
			  "Run `modprobe ib_uverbs`, or pass the folder into the container.",
			  "/dev/infiniband holds no uverbs file");
	if (fault.cause)
		verdict_warning("permissions", &fault);
	else
		verdict_ok("permissions", "this user may open every device");
	globfree(&files);
}

void examine_machine(void)
{
	examine_mode();
	examine_daemon();
	examine_room();
	examine_devices();
}
