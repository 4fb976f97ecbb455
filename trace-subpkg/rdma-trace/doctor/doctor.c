// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace doctor */
#include "checks.h"
#include "command.h"
#include "verdicts.h"

static gboolean as_json;
static char *trial_library;

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the checks as JSON" },
	{ "trial", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &trial_library },
	{}
};

static int doctor(char **operands)
{
	g_autofree char *program = NULL, *libibverbs = NULL;

	if (trial_library)
		return open_a_device(trial_library);
	if (operands[0] && operands[1])
		return usage_error("doctor takes one program, without its arguments");
	if (operands[0] && !(program = g_find_program_in_path(operands[0])))
		return usage_error("%s is not a program that can be run", operands[0]);

	verdicts_begin(as_json);
	libibverbs = examine_libraries(program);
	examine_machine();
	if (verdicts_any_broken())
		verdict_skipped("trial", "mend what is broken first");
	else
		examine_by_trial(libibverbs);
	return verdicts_end();
}

COMMAND(doctor, .operands = "[PROGRAM]",
	.summary = "check that tracing can work here, and say how to mend it", .run = doctor,
	.options = options);
