// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace doctor --self-test. What it prints is pasted in public, so it names no machine. */
#include <gnu/libc-version.h>
#include <signal.h>
#include <sys/utsname.h>

#include <trace_config.h>

#include "checks.h"
#include "children.h"
#include "comparisons.h"
#include "message.h"
#include "system/disk.h"
#include "system/libraries.h"
#include "verdicts.h"

#define SONAME "libibverbs.so.1"

static void describe_system(void)
{
	g_autofree char *name = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
	struct utsname system;

	uname(&system);
	verdict_ok("tool", "rdma-trace for rdma-core %s, trace format %d, with glibc %s",
		   RDMA_TRACE_UPSTREAM, RDMA_TRACE_FORMAT, gnu_get_libc_version());
	verdict_ok("system", "%s, Linux %s, %s, as %s", name ?: "unknown", system.release,
		   system.machine, geteuid() ? "a user" : "root");
}

/* A bundle's dynamic linker passes over LD_LIBRARY_PATH, which the user's programs follow. */
static char *find_libibverbs(void)
{
	g_auto(GStrv) folders = g_strsplit(g_getenv("LD_LIBRARY_PATH") ?: "", ":", -1);

	for (char **folder = folders; is_in_bundle() && *folder; folder++) {
		g_autofree char *path = g_build_filename(*folder, SONAME, NULL);

		if (**folder && !access(path, R_OK))
			return g_steal_pointer(&path);
	}
	return g_strdup(SONAME);
}

/* A path may hold a user's name, so the fault is left for doctor to tell. */
static bool describe_library(struct base_library *verbs)
{
	g_autofree char *name = find_libibverbs(), *file = NULL, *trace_library = NULL;
	g_auto(Fault) fault = {};

	if (!check_base_library(name, verbs, &fault) ||
	    !check_trace_library(verbs, &trace_library, &fault)) {
		fault_set(&fault, "Run `rdma-trace doctor`.", "it cannot be loaded or traced");
		verdict_broken("libibverbs", &fault);
		return false;
	}
	file = realpath(verbs->path, NULL);
	verdict_ok("libibverbs", "%s, %s", basename(file ?: verbs->path),
		   verbs->upstream ? "with the shim" : "with no shim");
	return true;
}

static bool describe_device(const struct outcome *outcome)
{
	/* udev may name a device for its GUID. */
	bool is_private = g_regex_match_simple("[[:xdigit:]]{12}", outcome->device, 0, 0);
	g_auto(Fault) fault = {};

	if (!*outcome->device) {
		fault_set(&fault, "Run `rdma-trace doctor`, and `ibv_devinfo`.", "%s",
			  outcome->obstacle);
		verdict_broken("device", &fault);
		return false;
	}
	verdict_ok("device", "%s, %s", is_private ? "name withheld" : outcome->device,
		   outcome->adapter);
	verdict_ok("port", "%s", outcome->link);
	return true;
}

static const char *transport_of(const struct outcome *outcome)
{
	return outcome->is_srd ? "SRD" : "RC";
}

/* This run is not recorded, so it tells a fault of the device from one of the tool. */
static void describe_loopback(const struct outcome *outcome)
{
	g_auto(Fault) fault = {};

	if (outcome->result == OUTCOME_DONE) {
		verdict_ok("loopback", "%u requests over %s", outcome->sends,
			   transport_of(outcome));
	} else if (outcome->result == OUTCOME_IMPOSSIBLE) {
		verdict_skipped("loopback", outcome->obstacle);
	} else {
		fault_set(&fault, "Check `ulimit -l`, and that the port can reach its own address.",
			  "%s", outcome->obstacle);
		verdict_broken("loopback", &fault);
	}
}

static const char *provider_in(const struct run *runs)
{
	for (const struct run *run = runs; run < runs + CASE_COUNT; run++) {
		const struct event *device = run_event(run, EV(open_device), NULL, 0) ?:
						     run_event(run, EV(live_device), NULL, 0);

		if (*TEXT(device, provider))
			return TEXT(device, provider);
	}
	return "";
}

static void make_run(struct run *runs, const struct run_settings *settings, enum case_id id,
		     const struct outcome *alone, bool may_alert)
{
	if (alone->result == OUTCOME_FAILED ||
	    (alone->result != OUTCOME_DONE && id != CASE_LARGE_QP))
		run_skip(&runs[id], id, "it needs the loopback");
	else if (id == CASE_PARTITION && alone->may_report_pkeys && !may_alert)
		run_skip(&runs[id], id,
			 "the port may report it to the subnet manager; --wrong-pkey allows that");
	else
		run_make(&runs[id], settings, id, id < CASE_IDLE ? RUN_RECORDED : RUN_DUMPED);
}

static void run_cases(const struct run_settings *settings, const struct outcome *alone,
		      bool may_alert)
{
	struct run runs[CASE_COUNT];

	for (enum case_id id = 0; id < CASE_COUNT; id++)
		make_run(runs, settings, id, alone, may_alert);
	if (!children_interruption()) {
		const char *provider = provider_in(runs);

		if (*provider)
			verdict_ok("provider", "%s", provider);
		else
			verdict_skipped("provider", "no trace names it");
		compare_events(&runs[CASE_HEALTHY]);
		for (enum case_id id = 0; id < CASE_PARTITION; id++)
			compare_recorded_cause(&runs[id]);
		compare_dumps(runs, provider_named(provider));
		try_assumptions(runs, provider_named(provider));
	}
	for (enum case_id id = 0; id < CASE_COUNT; id++)
		run_clear(&runs[id]);
}

/* Returns whether there are traces to look at. */
static bool test_device(const struct run_settings *settings, bool may_alert)
{
	bool has_traces = false;
	struct run alone;

	run_make(&alone, settings, CASE_HEALTHY, RUN_ALONE);
	if (!children_interruption() && describe_device(&alone.outcome)) {
		describe_loopback(&alone.outcome);
		run_cases(&(struct run_settings){ settings->libibverbs, alone.outcome.device,
						  transport_of(&alone.outcome), settings->folder },
			  &alone.outcome, may_alert);
		has_traces = true;
	}
	run_clear(&alone);
	return has_traces;
}

static void test_in_folder(const char *libibverbs, const char *device, bool may_alert)
{
	g_autofree char *folder = NULL;
	g_auto(Fault) fault = {};

	children_catch_signals();
	folder = g_dir_make_tmp("rdma-trace-XXXXXX", NULL);
	if (!folder) {
		fault_set(&fault, "Set TMPDIR to a folder that you can write.",
			  "no temporary folder can be made");
		verdict_broken("folder", &fault);
	} else if (test_device(&(struct run_settings){ libibverbs, device, "", folder },
			       may_alert) &&
		   verdicts_any_broken() && !children_interruption()) {
		complain("the traces and each command's output are in %s", folder);
		advise("They name this host and its addresses. `rdma-trace redact` makes a copy of a "
		       "trace that does not.");
	} else {
		folder_remove(folder);
	}
}

void self_test(const char *device, bool may_alert)
{
	struct base_library verbs = {};

	describe_system();
	if (describe_library(&verbs))
		test_in_folder(verbs.path, device ?: "", may_alert);
	base_library_clear(&verbs);
	if (children_interruption()) {
		signal(children_interruption(), SIG_DFL);
		raise(children_interruption());
	}
}
