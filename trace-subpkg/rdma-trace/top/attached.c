// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "attached.h"

#include "target/process_list.h"
#include "target/lease.h"
#include "message.h"
#include "segments.h"
#include "snapshot.h"

/* A search reads the mappings of every process. */
#define SEARCH_US (5 * G_TIME_SPAN_SECOND)
/* Since the last answer of any process, so that a busy host gets the time that it needs. */
#define ANSWER_US (3 * G_TIME_SPAN_SECOND)

struct watched_process {
	struct holder holder;
	/* False for a process that cannot be read, which is not tried again. */
	bool has_subprocess;
	/* It was asked for this sample; the user was told that it did not answer in time. */
	bool is_asked, is_late;
	/* The user was told why it has no counters. */
	bool is_explained;
};

/* What the user is told, once for each sample: a host can have hundreds with one cause. */
struct news {
	struct fault left_out, uncounted;
};

static void let_go(void *data)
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

static void attach(struct attached *attached, pid_t pid, struct news *news)
{
	struct watched_process *process = g_new0(struct watched_process, 1);
	g_auto(Fault) fault = {};

	process->holder = (struct holder){ .kind = LEASE_COUNTERS, .answer = snapshot_write };
	process->has_subprocess = lease_begin(&process->holder, pid, &fault);
	/* Only the subprocess keeps the process open, so no limit on descriptors bounds top. */
	if (process->has_subprocess)
		target_close(&process->holder.target);
	else
		keep_first(&news->left_out, &fault);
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
		   const struct selection *selection, struct news *news)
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
			attach(attached, pid, news);
	}
	attached->searched_us = g_get_monotonic_time();
}

static void note_lateness(struct attached *attached, struct watched_process *process,
			  struct news *news)
{
	const struct process_status *status = &process->holder.target.status;

	attached->late++;
	if (!process->is_late && !news->left_out.cause)
		fault_set(&news->left_out, "`rdma-trace dump` still shows what the kernel knows.",
			  "the memory of process %d (%s) cannot be read in time", status->pid,
			  status->name);
	process->is_late = true;
}

/* False if there is nothing to read in it. unfit then may say why. */
static bool note_lease(struct attached *attached, struct watched_process *process,
		       struct news *news, struct fault *unfit)
{
	const volatile struct lease_report *report = process->holder.report;
	g_auto(Fault) fault = {};

	if (report->library != TARGET_HAS_LIBRARY)
		return lease_check(&process->holder, unfit);
	if (report->is_gone)
		return false;
	if (lease_check(&process->holder, &fault)) {
		attached->silent += !report->state && !report->is_refused;
		return true;
	}
	attached->refused++;
	if (!process->is_explained)
		keep_first(&news->uncounted, &fault);
	process->is_explained = true;
	return true;
}

static void ask(void *pid, void *data, void *unused)
{
	struct watched_process *process = data;

	process->is_asked = process->has_subprocess && subprocess_ask(&process->holder.subprocess);
}

static void collect(struct attached *attached, GHashTable *answers, struct news *news,
		    struct fault *unfit)
{
	struct watched_process *process;
	GHashTableIter all;
	int64_t deadline;
	void *pid;

	attached->silent = attached->refused = attached->late = 0;
	g_hash_table_foreach(attached->processes, ask, NULL);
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
		    (answer && !note_lease(attached, process, news, unfit)))
			g_hash_table_iter_remove(&all);
		else if (answer)
			g_hash_table_insert(answers, pid, g_steal_pointer(&answer));
		else
			note_lateness(attached, process, news);
	}
}

GHashTable *attached_read(struct attached *attached, const GArray *segments, pid_t pid,
			  const struct selection *selection, bool quiet)
{
	GHashTable *answers =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
	bool is_first = !attached->processes;
	g_auto(Fault) unfit = {};
	struct news news = {};

	if (is_first)
		attached->processes = g_hash_table_new_full(NULL, NULL, NULL, let_go);
	if (is_first || g_get_monotonic_time() > attached->searched_us + SEARCH_US)
		search(attached, segments, pid, selection, &news);
	collect(attached, answers, &news, &unfit);

	/* The first sample comes before the screen is drawn. */
	quiet = quiet && !(is_first && pid);
	if (is_first && pid && unfit.cause)
		fault_print(&unfit, "no counters");
	if (news.left_out.cause && !quiet)
		fault_print(&news.left_out, pid ? "no counters" : "left out");
	if (news.uncounted.cause && !quiet)
		fault_print(&news.uncounted, "no counters");
	fault_clear(&news.left_out);
	fault_clear(&news.uncounted);
	return answers;
}

void attached_clear(struct attached *attached)
{
	g_clear_pointer(&attached->processes, g_hash_table_unref);
}
