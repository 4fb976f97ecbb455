// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace dump: a trace of what running processes have and do, and its verdict. */
#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arguments.h"
#include "command.h"
#include "dumped.h"
#include "explain/explain.h"
#include "target/process_list.h"
#include "message.h"
#include "ctf/write/folder.h"
#include "catalogue/payload.h"
#include "system/selection.h"
#include "stalls.h"
#include "target/core.h"
#include "text.h"

#define PAUSE_MIN 0.1
#define PAUSE_MAX 600.0
#define STALL_MIN 3.0
#define STALL_MAX 86400.0
/* The time limit, beyond the pause. Reading a million objects takes less. */
#define PATIENCE_US (10 * G_TIME_SPAN_SECOND)
/* The kernel's PROC_PID_INIT_INO. */
#define HOST_PID_NAMESPACE 0xeffffffc

static char **pid_words, *output, *pause_words, *stall_words;
static gboolean wants_all, as_json, never_stops, reads_cores;
static struct selection selection;
static double pause_seconds = 1, stall_seconds;
/* Some process that was asked for is not in the dump. */
static bool is_partial;
static GArray *named_pids;
/* With --when-stalled, one of the processes that have stood still. */
static pid_t stalled_pid;

void dumped_free(void *data)
{
	struct dumped *dumped = data;

	identity_clear(&dumped->identity);
	if (dumped->look.target.core)
		core_close(&dumped->look.target);
	g_clear_pointer(&dumped->capture, g_bytes_unref);
	free_event_files(dumped);
	g_free(dumped);
}

static void leave_out(const struct fault *fault)
{
	fault_print(fault, "left out");
	is_partial = true;
}

static bool is_chosen(struct dumped *dumped, int64_t deadline)
{
	identity_finish(&dumped->identity, deadline);
	if (selection_is_unsure(&selection, &dumped->identity))
		complain("the environment of process %d cannot be read, so its job is not known",
			 dumped->look.target.status.pid);
	return selection_matches(&selection, &dumped->identity);
}

/* The processes that match the selection, and that this user may read. */
static GPtrArray *choose(const GArray *pids)
{
	GPtrArray *all = g_ptr_array_new_with_free_func(dumped_free);
	int64_t deadline = g_get_monotonic_time() + IDENTITY_PATIENCE_US;

	for (guint i = 0; i < pids->len; i++) {
		struct dumped *dumped = g_new(struct dumped, 1);

		*dumped = (struct dumped){
			.look = { .target.status.pid = g_array_index(pids, pid_t, i),
				  .pause_us = (int64_t)(pause_seconds * G_TIME_SPAN_SECOND),
				  .only_if_used = wants_all,
				  .may_stop = !never_stops }
		};
		g_ptr_array_add(all, dumped);
	}
	/* Apart, or what this frees would lie on a page for each process, which each child copies. */
	for (guint i = 0; i < all->len; i++)
		identity_start(&((struct dumped *)all->pdata[i])->identity,
			       g_array_index(pids, pid_t, i));
	for (guint i = 0; i < all->len;) {
		struct dumped *dumped = all->pdata[i];
		pid_t pid = dumped->look.target.status.pid;
		struct process_status status;
		g_auto(Fault) fault = {};

		if (is_chosen(dumped, deadline) && target_open(&dumped->look.target, pid, &fault)) {
			target_close(&dumped->look.target);
			i++;
			continue;
		}
		if (fault.cause && (!wants_all || process_find(pid, &status)))
			leave_out(&fault);
		g_ptr_array_remove_index(all, i);
	}
	return all;
}

/* Only the subprocess keeps the process open, so no limit on descriptors bounds a dump. */
static bool start_look(struct dumped *dumped, struct fault *fault)
{
	struct target *target = &dumped->look.target;
	struct process_status chosen = target->status;
	bool started = false;

	if (target_open(target, chosen.pid, fault) &&
	    target->status.start_time == chosen.start_time)
		started = subprocess_start(
			&dumped->subprocess,
			&(struct subprocess_work){
				look_twice, &dumped->look, { target->folder, target->memory } },
			fault);
	else if (!process_still_runs(&chosen))
		fault_set(fault, "Dump it sooner, or record it.", "process %d has ended",
			  chosen.pid);
	target_close(target);
	target->status = chosen;
	return started;
}

/* Reads each process that has no capture yet. All share one pause. */
static void look_at_all(GPtrArray *all, bool skips_memory)
{
	int64_t deadline;

	/* Otherwise each child would tidy the heap, and so copy all its pages. */
	malloc_trim(0);
	for (guint i = 0; i < all->len; i++) {
		struct dumped *dumped = all->pdata[i];
		g_auto(Fault) fault = {};

		dumped->subprocess.pid = -1;
		if (dumped->capture)
			continue;
		dumped->look.skips_memory = skips_memory;
		look_at_event_files(dumped);
		if (start_look(dumped, &fault))
			continue;
		if (!wants_all || process_still_runs(&dumped->look.target.status))
			leave_out(&fault);
		dumped->capture = g_bytes_new(NULL, 0);
	}
	deadline = g_get_monotonic_time() + (int64_t)(pause_seconds * G_TIME_SPAN_SECOND) +
		   PATIENCE_US;
	for (guint i = 0; i < all->len; i++) {
		struct dumped *dumped = all->pdata[i];
		g_autoptr(GBytes) results = NULL;
		bool whole;

		if (dumped->subprocess.pid < 0)
			continue;
		results = subprocess_finish(&dumped->subprocess, deadline, &whole);
		if (whole)
			dumped->capture =
				capture_with_stacks(results, dumped->look.target.status.pid);
	}
}

static bool has_process(GBytes *capture)
{
	struct drained event = {};

	for (size_t at = 0; capture_next(capture, &at, &event);)
		;
	return event.payload && event.id == EV_DUMP(process);
}

static void drop_empty_captures(GPtrArray *all)
{
	for (guint i = all->len; i--;) {
		const struct dumped *dumped = all->pdata[i];

		if (!dumped->capture) {
			complain("left out: process %d is stuck so that even /proc does not answer",
				 dumped->look.target.status.pid);
			is_partial = true;
		}
		if (!dumped->capture || !has_process(dumped->capture))
			g_ptr_array_remove_index(all, i);
	}
}

static bool read_options(char **operands, GArray **pids)
{
	g_autofree char *more = g_strjoinv(",", operands);
	g_autofree char *named = pid_words ? g_strjoinv(",", pid_words) : NULL;

	if (output && !*output)
		return REFUSE("-o needs a folder's name");
	if (reads_cores && (pid_words || wants_all || selection.user || selection.job ||
			    pause_words || stall_words))
		return REFUSE("--core takes files, and goes only with -o and --json");
	if (reads_cores)
		return operands[0] || REFUSE("--core needs a core file");
	if (operands[0] && !pid_words)
		return REFUSE("dump names processes with --pid");
	if (!pid_words == !wants_all)
		return REFUSE("dump needs either --pid PID or --all, or else --core FILE");
	if (pid_words && (selection.user || selection.job))
		return REFUSE("--user and --job choose among --all");
	if (stall_words && !seconds_from_text(stall_words, STALL_MIN, STALL_MAX, &stall_seconds))
		return REFUSE("--when-stalled takes from 3 to 86400 seconds, not \"%s\"",
			      stall_words);
	if (pause_words && !seconds_from_text(pause_words, PAUSE_MIN, PAUSE_MAX, &pause_seconds))
		return REFUSE("--pause takes from 0.1 to 600 seconds, not \"%s\"", pause_words);
	return selection_prepare(&selection) &&
	       (wants_all || (*pids = pids_from_words((char *[]){ named, more, NULL })));
}

/* Each host has a folder of its own in -o's, so that one line can run on all hosts of a job. */
static char *claim_folder(struct fault *fault)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
	g_autofree char *host = g_strdelimit(g_strdup(g_get_host_name()), "/", '_');
	g_autofree char *top =
		output ? g_strdup(output) :
			 g_strdup_printf("rdma-trace-dump-%s-%08x", time, g_random_int());
	g_autofree char *own = output && !reads_cores ?
				       g_strdup_printf("%s/host-%s", output, host) :
				       g_strdup(top);

	if ((output || reads_cores) && !folder_share(top, fault))
		return NULL;
	return reads_cores || folder_claim(own, fault) ? g_steal_pointer(&own) : NULL;
}

static int say_none(unsigned int hidden)
{
	g_autofree char *chosen = selection_in_words(&selection);

	if (!wants_all || is_partial)
		return EXIT_TROUBLE;
	complain("no process%s has an RDMA device open on this host", chosen);
	if (hidden && geteuid())
		advise("Only root can look at the %u processes of other users.", hidden);
	return EXIT_TROUBLE;
}

static int judge(char *folder, const GPtrArray *all)
{
	g_autofree char *safe = text_for_terminal(output ?: folder);
	int status;

	status = explain_traces((char *[]){ folder, NULL }, as_json ? AS_JSON : AS_SUMMARY);
	if (!as_json)
		print_overview(all, status == EXIT_TROUBLE);
	if (!as_json && status != EXIT_TROUBLE)
		printf("The dump is in %s.\n", safe);
	return status ?: is_partial ? EXIT_TROUBLE : 0;
}

/* In a container's pid namespace, the processes of other containers cannot be seen. */
static bool sees_whole_host(void)
{
	struct stat about;

	return wants_all && !is_partial && !stat("/proc/self/ns/pid", &about) &&
	       about.st_ino == HOST_PID_NAMESPACE;
}

static int cannot_dump(const struct fault *fault)
{
	fault_print(fault, "cannot dump");
	return EXIT_TROUBLE;
}

static int dump_cores(char **paths)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(dumped_free);
	g_auto(Fault) fault = {};
	g_autofree char *folder = claim_folder(&fault);

	if (!folder)
		return cannot_dump(&fault);
	is_partial = save_cores(paths, folder, all);
	if (all->len)
		return judge(folder, all);
	folder_unshare(folder);
	return EXIT_TROUBLE;
}

/* Processes that were watched may have ended since. */
static int dump_processes(const GArray *pids, unsigned int hidden)
{
	g_autoptr(GPtrArray) all = choose(pids);
	g_autoptr(GArray) views = NULL;
	g_autofree char *folder = NULL;
	g_auto(Fault) fault = {};
	enum standstill standstill;

	if (!all->len)
		return stall_words ? STALL_IS_IDLE : say_none(hidden);
	folder = claim_folder(&fault);
	if (!folder)
		return cannot_dump(&fault);
	save_begin(NULL);
	/* NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it misses g_autoptr. */
	views = take_first_views(all);
	look_at_all(all, false);
	look_at_all(all, true);
	drop_empty_captures(all);
	add_kernel_views(all);
	drop_empty_captures(all);
	if (!all->len) {
		folder_abandon(folder);
		return stall_words ? STALL_IS_IDLE : say_none(hidden);
	}
	if (save_dump(folder, all, sees_whole_host(), &fault)) {
		standstill =
			stall_words ? explain_standstill(folder, stalled_pid) : STANDSTILL_WAITS;
		if (standstill == STANDSTILL_WAITS)
			return judge(folder, all);
		folder_abandon(folder);
		return standstill == STANDSTILL_IDLE ? STALL_IS_IDLE : STALL_HAS_MOVED;
	}
	/* A verdict on a part could be false, but what was seen is still of use. */
	folder_abandon(folder);
	if (!as_json)
		print_overview(all, true);
	fflush(stdout);
	return cannot_dump(&fault);
}

/* The peers of a process that is in no job may be any of the others. */
static int dump_stalled(const GArray *stalled)
{
	unsigned int hidden = 0;
	g_autoptr(GArray) pids = named_pids ? g_array_ref(named_pids) : process_list_find(&hidden);

	stalled_pid = g_array_index(stalled, pid_t, 0);
	return dump_processes(stalled->len > 1 ? stalled : pids, hidden);
}

/* So that a wait of hours does not end in a refusal. */
static bool can_write(struct fault *fault)
{
	g_autofree char *folder = claim_folder(fault);

	if (folder)
		folder_abandon(folder);
	return folder;
}

static int dump(char **operands)
{
	g_autoptr(GArray) pids = NULL;
	g_auto(Fault) fault = {};
	unsigned int hidden = 0;

	if (!read_options(operands, &pids))
		return EXIT_TROUBLE;
	if (reads_cores)
		return dump_cores(operands);
	if (!attaching_is_allowed(&fault))
		return cannot_dump(&fault);
	named_pids = pids;
	if (stall_words)
		return can_write(&fault) ?
			       await_stall(stall_seconds, pids, &selection, dump_stalled) :
			       cannot_dump(&fault);
	pids = pids ?: process_list_find(&hidden);
	return dump_processes(pids, hidden);
}

static const GOptionEntry options[] = {
	{ "pid", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &pid_words, "Dump these processes",
	  "PID,..." },
	{ "all", 'a', 0, G_OPTION_ARG_NONE, &wants_all, "Dump every process that uses RDMA", NULL },
	SELECTION_OPTIONS(selection),
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	  "Write to a folder for this host in DIR", "DIR" },
	{ "pause", 0, 0, G_OPTION_ARG_FILENAME, &pause_words,
	  "The time between the two looks (default: 1)", "SECONDS" },
	{ "when-stalled", 0, 0, G_OPTION_ARG_FILENAME, &stall_words,
	  "Wait until a job that was moving has stood still for so long", "SECONDS" },
	{ "core", 0, 0, G_OPTION_ARG_NONE, &reads_cores, "Read the core files that are named",
	  NULL },
	{ "no-stop", 0, 0, G_OPTION_ARG_NONE, &never_stops,
	  "Never stop a thread, so that a running one has no stack", NULL },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the verdict as JSON", NULL },
	{},
};

COMMAND(dump, .operands = "[PID... | FILE...]",
	.summary = "look into running processes, and say why they hang", .options = options,
	.run = dump);
