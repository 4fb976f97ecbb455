// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include <libibverbs/trace_catalogue.h>

#include "collector.h"
#include "message.h"
#include "ctf/read/read.h"
#include "summary.h"
#include "system/devices.h"
#include "system/libraries.h"
#include "text.h"

#define UNTRACED_SHOWN 3

static const char *plural(uint64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

/* The recorder sends its notes only when it has finished the trace. */
static bool did_end(const struct notes *notes)
{
	return notes->format_version;
}

static void print_caveats(const struct notes *notes)
{
	const struct noted_process *process;
	size_t outlived = 0;

	if (!did_end(notes))
		complain("the recording did not end in order, so the trace may be cut short");
	for (guint i = 0; i < notes->problems->len; i++)
		complain("%s", (char *)notes->problems->pdata[i]);
	for (guint i = 0; i < MIN(notes->untraced->len, UNTRACED_SHOWN); i++) {
		process = notes->untraced->pdata[i];
		complain("process %" PRIu64 " was not traced: %s", process->pid, process->reason);
	}
	if (notes->untraced->len > UNTRACED_SHOWN)
		complain("nor were %" PRIu64 " more",
			 notes->untraced->len - UNTRACED_SHOWN + notes->untraced_unlisted);

	for (guint i = 0; i < notes->processes->len; i++) {
		process = notes->processes->pdata[i];
		outlived += process->running > 0 && process->attached <= 0;
	}
	if (outlived)
		complain("%zu process%s outlived the command, and the recording ends here",
			 outlived, plural(outlived, "es"));
}

/* Finds the first broken link between the command and the trace library. */
static bool check_command(const struct settings *settings, struct fault *fault)
{
	const char *command = settings->command[0];
	g_autofree char *program = g_find_program_in_path(command) ?: g_strdup(command);
	g_autofree char *used =
		library_of(program, "libibverbs.so.1") ?: library_of(program, "libibumad.so.3");
	g_autofree char *trace_library = NULL, *devices = NULL;
	struct base_library base = {};
	bool whole;

	if (!check_program(program, fault))
		return false;
	/* A script or a launcher is likely to run a program that uses the usual one. */
	whole = check_base_library(used ?: "libibverbs.so.1", &base, fault);
	if (whole && !base.upstream && !settings->preloads)
		whole = fault_set(fault, "Leave out --no-preload.",
				  "%s %s %s, which has no tracing shim", command,
				  used ? "uses" : "would use", base.path);
	whole = whole && check_trace_library(&base, &trace_library, fault) &&
		(!used || check_devices(&devices, fault));
	base_library_clear(&base);
	return whole;
}

static void find_why_empty(const struct settings *settings, const struct notes *notes,
			   struct fault *fault)
{
	const struct noted_process *first =
		notes->processes->len ? notes->processes->pdata[0] : NULL;
	bool chosen = settings->level < RDMA_LEVEL_INFO ||
		      strcmp(settings->events->pdata[0], "rdma_core_*") != 0;

	if (!did_end(notes) || notes->problems->len || notes->untraced->len)
		fault_set(fault, "Run `rdma-trace doctor`.", "see above");
	else if (first && chosen)
		fault_set(fault, "Record more with --events and --level, or leave both out.",
			  "none of the chosen events happened");
	else if (first && settings->collector == &ring_collector)
		fault_set(fault, "Run `rdma-trace doctor`.",
			  "process %" PRIu64 " joined the recording, but wrote nothing",
			  first->pid);
	else if (first)
		fault_set(fault,
			  "Check that it shares /dev/shm and the daemon's folder with rdma-trace, "
			  "and run `rdma-trace doctor`.",
			  "process %" PRIu64 " loaded LTTng, but the daemon got nothing from it",
			  first->pid);
	else if (check_command(settings, fault))
		fault_set(
			fault,
			"If it did, it is linked statically, or it ran in a container, on another "
			"host, or with a cleared environment or LD_PRELOAD: put `rdma-trace record` right before "
			"the program.",
			"neither %s nor a child of it opened an RDMA device", settings->command[0]);
}

static void say_why_empty(const struct settings *settings, const struct notes *notes)
{
	g_auto(Fault) fault = {};

	find_why_empty(settings, notes, &fault);
	fault_print(&fault, "no events recorded");
}

static const char *next_step(const struct notes *notes, bool failures)
{
	bool failed = notes->exit_status > 0 || notes->signal > 0 || *notes->flight_cause;

	return failures || failed ? "explain" : "report";
}

/* Only the relay has the events to count. */
static void summarize_relay(const struct settings *settings, const struct notes *notes)
{
	g_autofree char *lost = g_strdup_printf("%" PRId64, notes->events_lost);
	size_t processes = notes->processes->len;

	if (!processes)
		say_why_empty(settings, notes);
	else
		complain(
			"sent the events of %zu process%s to %s, %s lost. Next, there: rdma-trace %s "
			"RELAY_FOLDER",
			processes, plural(processes, "es"), settings->relay,
			notes->problems->len || notes->events_lost < 0 ? "an unknown number" : lost,
			next_step(notes, false));
}

/* What the trace lacks by design, and what set a flight recording off. */
static char *remark(const struct settings *settings, const struct notes *notes)
{
	const char *event = notes->flight_event;
	g_autofree char *size = size_in_words(settings->max_size);

	if (*notes->flight_cause)
		return g_strconcat(", up to ", *event ? event : notes->flight_cause, NULL);
	if (!notes->events_dropped)
		return g_strdup("");
	return g_strdup_printf(", and dropped %" PRIu64 " older ones to fit %s%s",
			       notes->events_dropped, notes->problems->len ? "the disk or " : "",
			       size);
}

static void print_last_line(const struct settings *settings, const struct notes *notes,
			    const char *amount, uint64_t lost, bool failures)
{
	g_autofree char *folder = text_for_operand(settings->job_folder ?: settings->folder);
	g_autofree char *more = remark(settings, notes);

	complain("recorded %s, %" PRIu64 " lost%s%s. Next: rdma-trace %s %s", amount, lost,
		 lost && !notes->problems->len ? " (raise --buffer-size, or use --level info)" : "",
		 more, next_step(notes, failures), folder);
}

static void print_totals(const struct settings *settings, const struct notes *notes,
			 uint64_t events, uint64_t lost, bool failures)
{
	g_autofree char *amount =
		g_strdup_printf("%" PRIu64 " event%s", events, plural(events, "s"));

	if (!events && lost && notes->problems->len)
		complain("all %" PRIu64 " events were lost, so there is no trace to read", lost);
	else if (events || lost)
		print_last_line(settings, notes, amount, lost, failures);
	else
		say_why_empty(settings, notes);
}

/* Silent if print_caveats() has warned already, and for a flight recording, which is never whole. */
static void print_flaws(const struct settings *settings, const struct notes *notes,
			const struct trace_totals *totals)
{
	if (!did_end(notes) || notes->problems->len || notes->untraced->len || settings->flight)
		return;
	for (guint i = 0; i < MIN(totals->warnings->len, UNTRACED_SHOWN); i++)
		complain("%s", (char *)totals->warnings->pdata[i]);
}

/* For a trace whose recorder did not count the events. */
static void summarize_by_reading(const struct settings *settings, const struct notes *notes)
{
	g_autofree char *size = NULL, *amount = NULL;
	struct trace_totals totals = {};
	g_autoptr(GError) error = NULL;
	bool read = skim_traces((char *[]){ settings->folder, NULL }, &totals, &error);
	uint64_t lost = MAX(totals.lost_events, (uint64_t)MAX(notes->events_lost, 0));

	if (totals.events || totals.skimmed)
		print_flaws(settings, notes, &totals);
	if (!read && error->code != READ_ERROR_EMPTY) {
		complain("the trace cannot be read: %s", error->message);
	} else if (totals.skimmed) {
		size = size_in_words(totals.bytes);
		amount = g_strconcat(size, " of events", NULL);
		print_last_line(settings, notes, amount, lost, totals.failures);
	} else {
		print_totals(settings, notes, totals.events, lost, totals.failures);
	}
	trace_totals_clear(&totals);
}

void summarize(const struct settings *settings, const struct notes *notes)
{
	notes = notes_or_empty(notes);
	print_caveats(notes);
	if (settings->flight && notes->processes->len && !*notes->flight_cause)
		complain("no events written: nothing failed during the flight recording");
	else if (settings->relay)
		summarize_relay(settings, notes);
	else if (notes->counts)
		print_totals(settings, notes, notes->events_recorded, notes->events_lost,
			     notes->failures);
	else
		summarize_by_reading(settings, notes);
}
