// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <time.h>

#include "dumped.h"
#include "ctf/read/notes.h"
#include "record/collector.h"
#include "record/notes.h"
#include "record/ring/notes.h"
#include "ctf/write/store.h"

static struct settings settings;

void save_begin(const char *folder)
{
	static const struct collector collector = { .name = "dump" };
	static char *no_command[] = { NULL };

	settings = (struct settings){ .command = no_command,
				      .events = g_ptr_array_new(),
				      .level = RDMA_LEVEL_INFO,
				      .collector = &collector,
				      .folder = g_strdup(folder) };
	notes_begin(&settings);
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

		for (size_t at = 0; capture_next(dumped->capture, &at, &event);) {
			if (!event.time)
				continue;
			event.pid = dumped->look.target.status.pid;
			event.time = now - CLAMP(real_now - (int64_t)event.time, 1, now - 1);
			g_array_append_val(events, event);
		}
	}
	g_array_sort(events, compare_times);
	return events;
}

static void add(struct store *store, const struct drained *event, struct ring_tally *tally)
{
	tally->counts[event->id]++;
	store_add(store, event);
}

static void add_process(struct store *store, const struct dumped *dumped, int64_t *time,
			struct ring_tally *tally)
{
	const struct process_status *status = &dumped->look.target.status;
	struct json_object *noted =
		notes_add_process("processes", status->pid, "name", status->name);
	struct drained event;

	notes_add_identity(noted, status);
	if (noted)
		identity_add_to_json(&dumped->identity, noted);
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

/* They hold the ranks and the ports' counters, on which the verdict depends. */
static bool notes_are_saved(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, NOTES_NAME, NULL);
	struct json_object *notes = json_object_from_file(path);
	bool saved = *notes_text(notes, "ended");

	json_object_put(notes);
	return saved;
}

bool save_dump(const char *folder, const GPtrArray *all, struct fault *fault)
{
	g_autofree char *inside = g_build_filename(folder, STORE_FOLDER, NULL);
	int64_t time = g_get_monotonic_time() * 1000;
	g_autoptr(GArray) past = past_events(all, time);
	bool declared[EVENT_COUNT];
	struct ring_tally tally = {};
	struct store_totals totals;
	struct store *store;

	/* To declare an event says that its absence means something. */
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		declared[id] = event_type(id)->is_live || event_type(id)->is_dumped;
	for (guint i = 0; i < past->len; i++)
		declared[g_array_index(past, struct drained, i).id] = true;
	store = store_new(&(struct store_options){
		.folder = inside, .declared = declared, .state = state_new() });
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
	ring_notes_set(&settings, folder, &totals, &tally);
	notes_end(-1);
	notes_save();
	return notes_are_saved(folder) || cannot_write(folder, NOTES_NAME " is missing", fault);
}
