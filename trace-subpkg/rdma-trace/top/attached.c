// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "attached.h"

#include "target/process_list.h"
#include "target/lease.h"
#include "target/netlink.h"
#include "message.h"
#include "segments.h"
#include "snapshot.h"

/* A search reads the mappings of every process. */
#define SEARCH_US (5 * G_TIME_SPAN_SECOND)
/* The time limit starts again with each answer, so a busy host gets the time that it needs. */
#define ANSWER_US (3 * G_TIME_SPAN_SECOND)

struct watched_process {
	struct holder holder;
	/* False for a process that cannot be read, which is not tried again. */
	bool has_subprocess;
	/* It was asked for this sample. */
	bool is_asked;
	/* The user was told that it did not answer in time, or why it has no counters. */
	bool is_late, is_explained;
};

/* Only the first of each kind in a sample is printed, as hundreds can have one cause. */
struct warnings {
	struct fault left_out, uncounted;
};

static void watched_process_free(void *data)
{
	struct watched_process *process = data;

	if (process->has_subprocess)
		lease_end(&process->holder);
	g_free(process);
}

static bool has_segment(const GArray *segments, pid_t pid)
{
	for (guint i = 0; i < segments->len; i++)
		if (g_array_index(segments, struct segment, i).pid == pid)
			return true;
	return false;
}

static bool is_chosen(pid_t pid, const struct selection *selection)
{
	struct identity identity;
	bool chosen;

	if (!selection->user && !selection->job)
		return true;
	chosen = identity_read(&identity, pid) && selection_matches(selection, &identity);
	identity_clear(&identity);
	return chosen;
}

static void keep_first(struct fault *first, struct fault *fault)
{
	if (!first->cause)
		fault_set(first, fault->fix, "%s", fault->cause);
}

static void attach(struct attached *attached, pid_t pid, struct warnings *warnings)
{
	struct watched_process *process = g_new0(struct watched_process, 1);
	g_auto(Fault) fault = {};

	process->holder = (struct holder){ .kind = LEASE_COUNTERS, .answer = snapshot_write };
	process->has_subprocess = lease_begin(&process->holder, pid, &fault);
	/* Only the subprocess keeps the process open, so no limit on descriptors bounds top. */
	if (process->has_subprocess)
		target_close(&process->holder.target);
	else
		keep_first(&warnings->left_out, &fault);
	g_hash_table_insert(attached->processes, GINT_TO_POINTER(pid), process);
}

/* A pid that is used again gets a new try. */
static gboolean has_ended(void *pid, void *data, void *unused)
{
	const struct watched_process *process = data;
	struct process_status status;

	return !process->has_subprocess && !process_find(GPOINTER_TO_INT(pid), &status);
}

static void search(struct attached *attached, const GArray *segments, pid_t only,
		   const struct selection *selection, struct warnings *warnings)
{
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
	g_auto(Fault) forbidden = {};
	unsigned int hidden;

	if (only) {
		g_array_append_val(pids, only);
	} else if (attaching_is_allowed(&forbidden)) {
		g_array_unref(pids);
		pids = process_list_find(&hidden);
	}
	g_hash_table_foreach_remove(attached->processes, has_ended, NULL);
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);

		if (!g_hash_table_contains(attached->processes, GINT_TO_POINTER(pid)) &&
		    !has_segment(segments, pid) && is_chosen(pid, selection))
			attach(attached, pid, warnings);
	}
	attached->searched_us = g_get_monotonic_time();
}

static void note_lateness(struct attached *attached, struct watched_process *process,
			  struct warnings *warnings)
{
	const struct process_status *status = &process->holder.target.status;

	attached->late++;
	if (!process->is_late && !warnings->left_out.cause)
		fault_set(&warnings->left_out,
			  "`rdma-trace dump` still shows what the kernel knows.",
			  "the memory of process %d (%s) cannot be read in time", status->pid,
			  status->name);
	process->is_late = true;
}

/* False if there is nothing to read in it. no_library then may say why. */
static bool note_lease(struct attached *attached, struct watched_process *process, GBytes *answer,
		       struct warnings *warnings, struct fault *no_library)
{
	const volatile struct lease_report *report = process->holder.report;
	g_auto(Fault) fault = {};

	const char *counters;
	size_t size;
	const struct snapshot *snapshot = snapshot_from(answer, &counters, &size);

	if (report->library != TARGET_HAS_LIBRARY) {
		lease_check(&process->holder, no_library);
		if (snapshot && snapshot->count)
			attached->searched = process->holder.target.status.pid;
		return snapshot && snapshot->count;
	}
	if (report->is_gone)
		return false;
	if (lease_check(&process->holder, &fault)) {
		attached->silent += !report->state && !report->is_refused;
		return true;
	}
	attached->refused++;
	if (!process->is_explained)
		keep_first(&warnings->uncounted, &fault);
	process->is_explained = true;
	return true;
}

static void collect(struct attached *attached, GHashTable *answers, struct warnings *warnings,
		    struct fault *no_library)
{
	struct watched_process *process;
	GHashTableIter all;
	int64_t deadline;
	void *pid;

	attached->searched = attached->silent = attached->refused = attached->late = 0;
	for (g_hash_table_iter_init(&all, attached->processes);
	     g_hash_table_iter_next(&all, NULL, (void **)&process);)
		process->is_asked =
			process->has_subprocess && subprocess_ask(&process->holder.subprocess);
	deadline = g_get_monotonic_time() + ANSWER_US;
	for (g_hash_table_iter_init(&all, attached->processes);
	     g_hash_table_iter_next(&all, &pid, (void **)&process);) {
		struct subprocess *subprocess = &process->holder.subprocess;
		g_autoptr(GBytes) answer = NULL;

		if (!process->has_subprocess)
			continue;
		/* A process that is stuck delays one sample and no more. */
		answer = process->is_asked ? subprocess_await(subprocess, deadline) : NULL;
		if (answer && g_get_monotonic_time() < deadline)
			deadline = g_get_monotonic_time() + ANSWER_US;
		/* The next search tries again: it may yet open a device. */
		if (!process_still_runs(&process->holder.target.status) ||
		    subprocess_has_ended(subprocess) ||
		    (answer && !note_lease(attached, process, answer, warnings, no_library)))
			g_hash_table_iter_remove(&all);
		else if (answer)
			g_hash_table_insert(answers, pid, g_steal_pointer(&answer));
		else
			note_lateness(attached, process, warnings);
	}
}

static void ask_kernel(struct attached *attached)
{
	struct subprocess_work work = { netlink_list, GINT_TO_POINTER(attached->searched) };
	struct subprocess subprocess;
	g_auto(Fault) fault = {};
	GBytes *messages;
	bool whole;

	if (!subprocess_start(&subprocess, &work, &fault))
		return;
	messages = subprocess_finish(&subprocess, g_get_monotonic_time() + ANSWER_US, &whole);
	if (attached->view.messages)
		kernel_view_clear(&attached->view);
	kernel_view_init(&attached->view, messages, whole);
	attached->viewed_us = g_get_monotonic_time();
}

GHashTable *attached_read(struct attached *attached, const GArray *segments, pid_t pid,
			  const struct selection *selection, bool quiet)
{
	GHashTable *answers =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
	bool is_first = !attached->processes;
	g_auto(Fault) no_library = {};
	struct warnings warnings = {};

	if (is_first)
		attached->processes = g_hash_table_new_full(NULL, NULL, NULL, watched_process_free);
	if (is_first || g_get_monotonic_time() > attached->searched_us + SEARCH_US)
		search(attached, segments, pid, selection, &warnings);
	collect(attached, answers, &warnings, &no_library);

	if (attached->searched && attached->viewed_us < attached->searched_us)
		ask_kernel(attached);
	/* The first sample comes before the screen is drawn. */
	quiet = quiet && !(is_first && pid);
	if (is_first && pid && no_library.cause)
		fault_print(&no_library, "no counters");
	if (warnings.left_out.cause && !quiet)
		fault_print(&warnings.left_out, pid ? "no counters" : "left out");
	if (warnings.uncounted.cause && !quiet)
		fault_print(&warnings.uncounted, "no counters");
	fault_clear(&warnings.left_out);
	fault_clear(&warnings.uncounted);
	return answers;
}

void attached_clear(struct attached *attached)
{
	if (attached->view.messages)
		kernel_view_clear(&attached->view);
	g_clear_pointer(&attached->processes, g_hash_table_unref);
}
