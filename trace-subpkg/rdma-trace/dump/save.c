// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <time.h>

#include "dumped.h"
#include "ctf/write/notes.h"
#include "message.h"
#include "stacks/frames.h"
#include "target/core.h"

#define NAMING_SECONDS 10

static struct notes *notes;

static const char *other_host;

void save_begin(const char *core_host)
{
	other_host = core_host;
	notes = notes_start("dump", RDMA_LEVEL_INFO);
	if (!core_host)
		return;
	/* This machine's ports say nothing of a core. */
	notes_stop(notes);
	g_ptr_array_set_size(notes->ports, 0);
	notes->host = core_host;
}

static int compare_times(const void *left, const void *right)
{
	const struct drained *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

/* The captures' past events, by CLOCK_MONOTONIC and in order. */
static GArray *past_events(const GPtrArray *all, int64_t now)
{
	GArray *events = g_array_new(false, false, sizeof(struct drained));
	int64_t real_now = g_get_real_time() * 1000;
	struct drained event;

	for (guint i = 0; i < all->len; i++) {
		const struct dumped *dumped = all->pdata[i];
		const struct core *core = dumped->look.target.core;

		for (size_t at = 0; capture_next(dumped->capture, &at, &event);) {
			if (!event.time)
				continue;
			event.pid = dumped->look.target.status.pid;
			event.time =
				now - CLAMP((core ? core->time : real_now) - (int64_t)event.time, 1,
					    now - 1);
			g_array_append_val(events, event);
		}
	}
	g_array_sort(events, compare_times);
	return events;
}

static void add(struct store *store, const struct drained *event, struct tally *tally)
{
	tally->counts[event->id]++;
	store_add(store, event);
}

static void note_process(const struct process_status *status, const struct identity *identity)
{
	struct noted_process *noted = noted_process_add(notes->processes);
	const struct placement *placement = &identity->placement;

	noted->pid = status->pid;
	noted->name = g_intern_string(status->name);
	if (!other_host)
		notes_identify(noted, status);
	noted->placement.rank = placement->rank;
	noted->placement.job = g_intern_string(placement->job);
	noted->placement.job_size = placement->rank >= 0 ? placement->size : 0;
	noted->placement.local_size = placement->rank >= 0 ? placement->local_size : 0;
	noted->uid = identity->uid == NO_USER ? RDMA_ABSENT : (int64_t)identity->uid;
	noted->user = g_intern_string(identity->user ?: "");
	noted->slurm_job = g_intern_string(identity->slurm_job ?: "");
	noted->pod = g_intern_string(identity->pod ?: "");
	noted->cgroup = g_intern_string(identity->cgroup ?: "");
	noted->settings = identity_settings_json(identity);
	noted->environment = environment_words[identity->environment];
}

static void add_process(struct store *store, const struct dumped *dumped, int64_t *time,
			struct tally *tally)
{
	const struct process_status *status = &dumped->look.target.status;
	struct drained event;

	note_process(status, &dumped->identity);
	add_event_files(dumped, notes->processes->pdata[notes->processes->len - 1]);
	for (size_t at = 0; capture_next(dumped->capture, &at, &event);) {
		if (event.time)
			continue;
		event.pid = event.tid = status->pid;
		event.time = ++*time;
		add(store, &event, tally);
	}
}

static bool cannot_write(const char *folder, const char *cause, struct fault *fault)
{
	return fault_set(fault, "Make room there, or name another folder with -o.",
			 "cannot write to %s: %s", folder, cause);
}

bool save_dump(const char *folder, const GPtrArray *all, bool whole_host, struct fault *fault)
{
	g_autofree char *inside = g_build_filename(folder, STORE_FOLDER, NULL);
	int64_t time = g_get_monotonic_time() * 1000;
	g_autoptr(GArray) past = past_events(all, time);
	bool declared[EVENT_COUNT];
	struct tally tally = {};
	struct store_totals totals;
	struct store *store;

	/* To declare an event says that its absence means something. */
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		declared[id] = event_type(id)->is_live || event_type(id)->is_dumped;
	declared[EV(direct_error)] = true;
	for (guint i = 0; i < past->len; i++)
		declared[g_array_index(past, struct drained, i).id] = true;
	store = store_new(&(struct store_options){
		.folder = inside, .declared = declared, .host = other_host, .state = state_new() });
	if (!store)
		return cannot_write(folder, g_strerror(errno), fault);
	for (guint i = 0; i < past->len; i++)
		add(store, &g_array_index(past, struct drained, i), &tally);
	for (guint i = 0; i < all->len; i++)
		add_process(store, all->pdata[i], &time, &tally);
	store_finish(store, time + 1, &totals);
	store_free(store);
	if (totals.error)
		return cannot_write(folder, g_strerror(totals.error), fault);
	notes_count_events(notes, folder, &totals, &tally);
	notes_stop(notes);
	notes->whole_host = whole_host;
	if (!frames_name(g_get_monotonic_time() + NAMING_SECONDS * G_TIME_SPAN_SECOND))
		complain(
			"some frames lack their names or lines, as reading the modules took over %d s",
			NAMING_SECONDS);
	frames_stop_naming();
	frames_note(notes, SIZE_MAX);
	/* The verdict depends on the ranks and the ports' counters, which only the notes hold. */
	return notes_write(notes, folder) || cannot_write(folder, NOTES_NAME " is missing", fault);
}
