// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace record. front.h says how its parts fit. */
#include "collector.h"
#include "command.h"
#include "folder.h"
#include "front.h"
#include "job.h"
#include "message.h"
#include "summary.h"
#include "system/preload.h"

static bool claim_folder(struct plan *plan, struct fault *fault)
{
	if (!plan->job_folder)
		return folder_claim(plan->folder, fault);
	plan->folder =
		folder_claim_next(plan->job_folder, plan->placement.rank, &plan->earlier, fault);
	if (plan->folder && plan->earlier)
		complain("%s is in use, so this trace goes to %s", plan->job_folder, plan->folder);
	return plan->folder;
}

static bool prepare(struct plan *plan, struct fault *fault)
{
	if (plan->folder && !claim_folder(plan, fault))
		return false;
	if (plan->collector->prepare(plan, fault))
		return true;
	if (plan->folder)
		folder_abandon(plan->folder);
	return false;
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
	if (!link_open(&link, &plan))
		return EXIT_TROUBLE;

	if (plan.preloads)
		preload_for_children();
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
