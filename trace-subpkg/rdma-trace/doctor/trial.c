// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The whole chain at once, which also finds what no single check looks for. */
#include <inttypes.h>
#include <sys/wait.h>

#include "checks.h"
#include "children.h"
#include "ctf/read/read.h"
#include "port.h"
#include "system/disk.h"
#include "verdicts.h"

#define EXIT_NO_DEVICE 3

int open_a_device(const char *libibverbs)
{
	void *library = dlopen(libibverbs, RTLD_NOW);
	struct ibv_device **devices = library ? VERB(library, ibv_get_device_list)(NULL) : NULL;
	int status = devices && devices[0] ? 0 : EXIT_NO_DEVICE;
	/* If it fails, that is an event too. */
	struct ibv_context *context = status ? NULL : VERB(library, ibv_open_device)(devices[0]);

	if (context)
		VERB(library, ibv_close_device)(context);
	if (devices)
		VERB(library, ibv_free_device_list)(devices);
	return status;
}

static bool try_recording(const char *libibverbs, const char *folder, struct fault *fault)
{
	const char *self = own_program();
	const char *argv[] = { self, "record", "--output", folder,    "--level",  "info",
			       "--", self,     "doctor",   "--trial", libibverbs, NULL };
	struct trace_totals totals = {};
	g_autoptr(GError) error = NULL;
	g_autofree char *said = NULL;
	g_auto(GStrv) lines = NULL;
	uint64_t events;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, NULL, &said, &status, &error))
		return fault_set(fault, "Try again.", "%s", error->message);
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_DEVICE) {
		verdict_ok("trial", "a recording starts, though with no device it has no events");
		return true;
	}

	read_traces((char *[]){ (char *)folder, NULL }, NULL, &totals, &error);
	events = totals.events;
	trace_totals_clear(&totals);
	if (events) {
		verdict_ok("trial", "recorded and read %" PRIu64 " events", events);
		return true;
	}
	lines = g_strsplit(*said ? said : "record said nothing", "\n", 3);
	return fault_set(
		fault,
		lines[1] && *lines[1] && !strstr(lines[1], "rdma-trace") ?
			lines[1] :
			"Check that rdma-core-trace and its tools are of one build.",
		"%s",
		lines[0] + (g_str_has_prefix(said, "rdma-trace: ") ? strlen("rdma-trace: ") : 0));
}

void examine_by_trial(const char *libibverbs)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *folder = g_dir_make_tmp("rdma-trace-XXXXXX", &error);
	g_auto(Fault) fault = {};

	if (!folder)
		fault_set(&fault, "Set TMPDIR to a folder that you can write.", "%s",
			  error->message);
	if (!folder || !try_recording(libibverbs, folder, &fault))
		verdict_broken("trial", &fault);
	if (folder)
		folder_remove(folder);
}
