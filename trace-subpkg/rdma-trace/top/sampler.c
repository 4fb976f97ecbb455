// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "message.h"
#include "sampler.h"
#include "segments.h"

static void process_free(void *data)
{
	struct process *process = data;

	identity_clear(&process->identity);
	g_free(process);
}

static GHashTable *process_table_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, process_free);
}

bool sampler_start(struct sampler *sampler, GError **error)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action;

	sampler->processes = process_table_new();
	sigemptyset(&sampler->held);
	/* A blocked signal is queued even if it is ignored, as SIGHUP is under nohup. */
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&sampler->held, endings[i]);
	sampler->signals = signalfd(-1, &sampler->held, SFD_CLOEXEC);
	if (sampler->signals < 0) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "cannot wait for signals: %s", g_strerror(errno));
		return false;
	}
	pthread_sigmask(SIG_BLOCK, &sampler->held, NULL);
	return true;
}

void sampler_keep_signals(struct sampler *sampler)
{
	sigemptyset(&sampler->held);
}

void sampler_stop(struct sampler *sampler)
{
	if (sampler->signals < 0)
		return;
	close(sampler->signals);
	sampler->signals = -1;
	pthread_sigmask(SIG_UNBLOCK, &sampler->held, NULL);
}

void sampler_clear(struct sampler *sampler)
{
	attached_clear(&sampler->attached);
	sampler_stop(sampler);
	g_clear_pointer(&sampler->sample, sample_free);
	g_clear_pointer(&sampler->processes, g_hash_table_unref);
}

/* A new name may mean an exec, so read the identity again, unless the last read is still blocked. */
static bool identity_holds(const struct process *known, const struct process_status *now)
{
	return known->status.start_time == now->start_time &&
	       (known->identity.pending || g_str_equal(known->status.name, now->name));
}

/* Moves a known process from before to found. A new one's identity goes in added too. */
static void add_process(GHashTable *found, GHashTable *before, pid_t pid, GPtrArray *added)
{
	void *key = GINT_TO_POINTER(pid);
	struct process *process = g_hash_table_lookup(before, key);
	struct process_status status;

	/* A segment outlives its process if a child has inherited it. */
	if (g_hash_table_contains(found, key) || !process_find(pid, &status))
		return;
	if (process && identity_holds(process, &status)) {
		g_hash_table_steal(before, key);
		g_hash_table_insert(found, key, process);
		return;
	}
	process = g_new0(struct process, 1);
	process->status = status;
	if (!identity_start(&process->identity, pid)) {
		process_free(process);
		return;
	}
	g_hash_table_insert(found, key, process);
	g_ptr_array_add(added, &process->identity);
}

static void find_processes(struct sampler *sampler, const GArray *segments, const GList *answered)
{
	g_autoptr(GHashTable) before = g_steal_pointer(&sampler->processes);
	g_autoptr(GPtrArray) added = g_ptr_array_new();
	int64_t deadline;

	sampler->processes = process_table_new();
	for (guint i = 0; i < segments->len; i++)
		add_process(sampler->processes, before,
			    g_array_index(segments, struct segment, i).pid, added);
	for (; answered; answered = answered->next)
		add_process(sampler->processes, before, GPOINTER_TO_INT(answered->data), added);
	/* Only new ones are waited for, so that a stuck process delays one sample and no more. */
	deadline = g_get_monotonic_time() + IDENTITY_PATIENCE_US;
	for (guint i = 0; i < added->len; i++)
		identity_finish(added->pdata[i], deadline);
}

/* Collects environments that were slow to read. Returns how many processes still lack one. */
static unsigned int check_identities(struct sampler *sampler)
{
	g_autoptr(GList) all = g_hash_table_get_values(sampler->processes);
	unsigned int unsure = 0;

	for (const GList *item = all; item; item = item->next) {
		struct process *process = item->data;

		identity_finish(&process->identity, 0);
		if (!selection_is_unsure(&sampler->selection, &process->identity))
			continue;
		unsure++;
		if (!sampler->quiet && !process->reported)
			complain("process %d is left out: its environment cannot be read, "
				 "so its job is not known",
				 process->status.pid);
		process->reported = true;
	}
	return unsure;
}

static const struct process *chosen_process(const struct sampler *sampler, pid_t pid)
{
	const struct process *process =
		g_hash_table_lookup(sampler->processes, GINT_TO_POINTER(pid));

	return process && selection_matches(&sampler->selection, &process->identity) ? process :
										       NULL;
}

bool sampler_take(struct sampler *sampler, GError **error)
{
	g_autoptr(GArray) segments = segments_map(sampler->pid, error);
	g_autoptr(GHashTable) answers = NULL;
	g_autoptr(GList) answered = NULL;
	struct sample *sample;

	if (!segments)
		return false;
	answers = attached_read(&sampler->attached, segments, sampler->pid, &sampler->selection,
				sampler->quiet);
	answered = g_hash_table_get_keys(answers);
	find_processes(sampler, segments, answered);

	sample = sample_new();
	sample->silent = sampler->attached.silent;
	sample->refused = sampler->attached.refused;
	sample->late = sampler->attached.late;
	sample->unsure = check_identities(sampler);
	for (guint i = 0; i < segments->len; i++) {
		const struct segment *segment = &g_array_index(segments, struct segment, i);
		const struct process *process = chosen_process(sampler, segment->pid);

		if (process)
			sample_add_segment(sample, segment->memory, segment->size, process);
	}
	for (const GList *pid = answered; pid; pid = pid->next) {
		const struct process *process = chosen_process(sampler, GPOINTER_TO_INT(pid->data));

		if (process)
			sample_add_answer(
				sample, g_hash_table_lookup(answers, pid->data), process,
				sampler->attached.view.messages ? &sampler->attached.view : NULL);
	}
	if (sampler->sample)
		sample_compare(sample, sampler->sample);
	sample_free(sampler->sample);
	sampler->sample = sample;
	return true;
}

enum wake sampler_wait(struct sampler *sampler, int input)
{
	int64_t due = sampler->sample->taken_us + (int64_t)(sampler->interval * G_USEC_PER_SEC);

	for (;;) {
		struct pollfd fds[] = { { sampler->signals, POLLIN }, { input, POLLIN } };
		int64_t left_us = MAX(due - g_get_monotonic_time(), 0);

		poll(fds, G_N_ELEMENTS(fds), (int)((left_us + 999) / 1000));
		if (fds[0].revents || (fds[1].revents & ~POLLIN))
			return WAKE_END;
		if (g_get_monotonic_time() >= due)
			return WAKE_DUE;
		if (input != NO_INPUT)
			return WAKE_INPUT;
	}
}
