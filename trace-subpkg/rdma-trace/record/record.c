// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace record. front.h says how its parts fit. */
#include <libibverbs/trace_mode.h>

#include "attach.h"
#include "command.h"
#include "daemon.h"
#include "folder.h"
#include "front.h"
#include "job.h"
#include "message.h"
#include "summary.h"

static bool prepare(const struct plan *plan, struct fault *fault)
{
	if (plan->targets->len && !attach_prepare(plan, fault))
		return false;
	if (plan->folder && !folder_claim(plan->folder, fault))
		return false;
	if (plan->targets->len || daemon_choose_home(fault))
		return true;
	if (plan->folder)
		folder_abandon(plan->folder);
	return false;
}

static void set_environment(const struct plan *plan)
{
	int asked = rdma_trace_parse_mode(g_getenv("RDMA_CORE_TRACE") ?: "", RDMA_TRACE_OFF);
	int kept = MAX(asked, 0);
	g_autofree char *mode = g_strconcat("lttng", kept & RDMA_TRACE_USDT ? ",usdt" : "",
					    kept & RDMA_TRACE_COUNTERS ? ",counters" : "", NULL);
	g_autofree char *socket = g_strconcat("@", plan->name, NULL);

	g_setenv("RDMA_CORE_TRACE", mode, TRUE);
	g_setenv("RDMA_CORE_TRACE_RECORDER", socket, TRUE);
	/* The first process waits while the buffers are made, and LTTng's 3 s may not do. */
	g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "20000", FALSE);
}

static int record(char **command)
{
	static struct plan plan;
	int status = STATUS_NONE, exit_status = 0;
	g_auto(Fault) fault = {};
	struct link link = {};

	if (!plan_make(&plan, command))
		return EXIT_TROUBLE;
	if (!prepare(&plan, &fault)) {
		fault_print(&fault, "cannot record");
		return EXIT_TROUBLE;
	}
	set_environment(&plan);
	if (!link_open(&link, &plan))
		return EXIT_TROUBLE;

	job_hold_signals();
	if (command[0]) {
		status = job_run(command, &link, &exit_status);
	} else {
		complain("recording; press Ctrl-C to stop");
		job_wait_for_interrupt(&link);
	}
	link_close(&link, status);
	job_release_signals();

	if (status != STATUS_NOT_RUN)
		summarize(&plan, link.notes);
	json_object_put(link.notes);
	return status < 0 ? exit_status : job_mimic(status);
}

COMMAND(record, .operands = "[--] COMMAND [ARGUMENT...]",
	.summary = "record a command and its children, or a running process", .run = record,
	.options = plan_options, .runs_program = true);
