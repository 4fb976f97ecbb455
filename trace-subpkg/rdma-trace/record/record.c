// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace record. recorder.h says how its parts fit. */
#include "check.h"
#include "collector.h"
#include "command.h"
#include "ctf/write/folder.h"
#include "recorder.h"
#include "job.h"
#include "message.h"
#include "summary.h"
#include "system/preload.h"

static bool claim_folder(struct settings *settings, struct fault *fault)
{
	if (!settings->job_folder)
		return folder_claim(settings->folder, fault);
	settings->folder = folder_claim_next(settings->job_folder, settings->placement.rank,
					     &settings->earlier, fault);
	if (settings->folder && settings->earlier)
		complain("%s is in use, so this trace goes to %s", settings->job_folder,
			 settings->folder);
	return settings->folder;
}

static bool prepare(struct settings *settings, struct fault *fault)
{
	if (settings->checks && !preload_has(CHECK_PRELOAD_STEM, NULL, fault))
		return false;
	if (settings->folder && !claim_folder(settings, fault))
		return false;
	if (settings->collector->prepare(settings, fault))
		return true;
	if (settings->folder)
		folder_abandon(settings->folder);
	return false;
}

static int record(char **command)
{
	static struct settings settings;
	int status = STATUS_NONE, exit_status = 0;
	g_auto(Fault) fault = {};
	struct client client = {};

	if (!settings_read(&settings, command))
		return EXIT_TROUBLE;
	if (!prepare(&settings, &fault)) {
		fault_print(&fault, "cannot record");
		return EXIT_TROUBLE;
	}
	if (!client_open(&client, &settings))
		return EXIT_TROUBLE;

	if (settings.preloads)
		preload_for_children();
	check_for_children(settings.checks);
	job_hold_signals();
	if (command[0]) {
		status = job_run(command, &client, &exit_status);
	} else {
		complain("recording; press Ctrl-C to stop");
		job_wait_for_interrupt(&client);
	}
	client_close(&client, status);
	job_release_signals();

	if (status != STATUS_NOT_RUN)
		summarize(&settings, client.notes);
	g_clear_pointer(&client.notes, notes_free);
	return status < 0 ? exit_status : job_exit_like(status);
}

COMMAND(record, .operands = "[--] COMMAND [ARGUMENT...]",
	.summary = "record a command and its children, or a running process", .run = record,
	.options = settings_options, .runs_program = true);
