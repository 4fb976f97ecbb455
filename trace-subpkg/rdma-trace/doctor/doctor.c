// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace doctor */
#include "cases.h"
#include "checks.h"
#include "command.h"
#include "verdicts.h"

static gboolean as_json, tests_itself, may_alert;
static char *trial_library, *case_name;

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the checks as JSON" },
	{ "self-test", 0, 0, G_OPTION_ARG_NONE, &tests_itself,
	  "Plant faults on a loopback of DEVICE, and check what rdma-trace says of them" },
	{ "wrong-pkey", 0, 0, G_OPTION_ARG_NONE, &may_alert,
	  "Let it send to a wrong partition, which the subnet manager may hear of" },
	{ "case", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &case_name },
	{ "trial", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &trial_library },
	{}
};

static int test_itself(char **operands)
{
	if (operands[0] && operands[1])
		return usage_error("--self-test takes one device");
	verdicts_begin(as_json);
	self_test(operands[0], may_alert);
	return verdicts_end();
}

static int doctor(char **operands)
{
	g_autofree char *program = NULL, *libibverbs = NULL;

	if (trial_library)
		return open_a_device(trial_library);
	if (case_name)
		return run_case(case_name, operands);
	if (tests_itself)
		return test_itself(operands);
	if (may_alert)
		return usage_error("--wrong-pkey goes only with --self-test");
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

COMMAND(doctor, .operands = "[PROGRAM | DEVICE]",
	.summary = "check that tracing can work here, and say how to mend it", .run = doctor,
	.options = options);
