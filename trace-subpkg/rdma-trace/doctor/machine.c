// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the machine must give. */
#include <glob.h>
#include <unistd.h>

#include <libibverbs/trace_mode.h>

#include "checks.h"
#include "system/devices.h"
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

static void examine_devices(void)
{
	g_autofree char *names = NULL;
	g_auto(Fault) fault = {}, ports = {};
	glob_t files = {};
	size_t i;

	if (!check_devices(&names, &fault)) {
		verdict_warning("devices", &fault);
		verdict_skipped("permissions", "there is no device");
		return;
	}
	if (check_ports(&ports))
		verdict_ok("devices", "%s", names);
	else
		verdict_warning("devices", &ports);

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
	examine_lttng();
	examine_devices();
}
