// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "backend.h"
#include "record/flight_writes.h"
#include "catalogue/event.h"

/* For the news of a failure just before the end, which comes by way of the daemon. */
#define LAST_FAILURE_MS 300
/* A program that fails often exits before it can be asked for its objects. */
#define DUMP_MS 2000
/* Each costs the program a system call, and it may try a full queue a million times a second. */
#define MOST_NOTIFICATIONS 100
/* A smaller share of --max-size would not hold the metadata and a packet of each stream. */
#define SMALLEST_SHARE (512 * KIB)

static const struct settings *settings;
static bool stopped, has_failed;
static unsigned int notifications;
static guint timer;
/* By the slot: LTTng's folder, or NULL; and when it was written, counted in writes. */
static struct snapshot {
	char *folder;
	unsigned int number;
} snapshots[FLIGHT_SLOTS];
static unsigned int writes;

static void remove_snapshot(struct snapshot *snapshot)
{
	if (snapshot->folder)
		folder_remove(snapshot->folder);
	g_clear_pointer(&snapshot->folder, g_free);
}

/* LTTng chooses the name, and does not tell it. */
static char *new_folder(void)
{
	g_autoptr(GDir) entries = g_dir_open(settings->folder, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		g_autofree char *path = g_build_filename(settings->folder, name, NULL);
		bool known = !g_str_has_prefix(name, SNAPSHOT_PREFIX);

		for (unsigned int slot = 0; slot < FLIGHT_SLOTS; slot++)
			known |= !g_strcmp0(snapshots[slot].folder, path);
		if (!known)
			return g_steal_pointer(&path);
	}
	return NULL;
}

/* The first slot holds the first failure, so it is never chosen. NULL if there is no other. */
static struct snapshot *oldest_snapshot(void)
{
	struct snapshot *oldest = NULL;

	for (struct snapshot *each = snapshots + 1; each < snapshots + FLIGHT_SLOTS; each++)
		if (each->folder && (!oldest || each->number < oldest->number))
			oldest = each;
	return oldest;
}

/* Snapshots overlap without sharing files. Under a small limit there are only two, or one. */
static bool make_room(uint64_t share)
{
	uint64_t needed = snapshots[0].folder ? folder_size(snapshots[0].folder) : 0;
	struct snapshot *oldest;

	while (room_in(settings->folder) < needed + SMALLEST_SHARE ||
	       (share &&
		folder_size(settings->folder) + share > settings->max_size + SMALLEST_SHARE / 8)) {
		oldest = oldest_snapshot();
		if (!oldest)
			return !needed || room_in(settings->folder) >= needed + SMALLEST_SHARE;
		remove_snapshot(oldest);
	}
	return true;
}

int lttng_flight_snapshot(unsigned int slot)
{
	struct settings limited = *settings;
	int ret;

	writes++;
	if (settings->max_size)
		limited.max_size = MAX(settings->max_size / FLIGHT_SLOTS, SMALLEST_SHARE);
	if (!settings->folder)
		return session_snapshot(&limited);
	remove_snapshot(&snapshots[slot]);
	/* A snapshot that is cut short would spoil the earlier ones for babeltrace2. */
	if (!make_room(limited.max_size)) {
		notes_add_problem("the disk is full, so the trace lacks its last events");
		return 0;
	}
	ret = session_snapshot(&limited);
	snapshots[slot] = (struct snapshot){ new_folder(), writes };
	return ret;
}

static gboolean write_now(void *unused)
{
	unsigned int slot;
	int ret;

	timer = 0;
	if (notifications >= MOST_NOTIFICATIONS)
		flight_hear_calls(settings);
	notifications = 0;
	/* One thread in the process serves both, so the second call waits for the first dump. */
	session_dump_state();
	session_dump_state();
	tracees_check();
	if (settings->folder)
		notes_begin_copy(settings->folder);
	slot = flight_begin_write(notes_now());
	ret = lttng_flight_snapshot(slot);
	if (settings->folder) {
		if (ret)
			notes_add_problem("LTTng could not write the trace: %s",
					  CTL(lttng_strerror)(ret));
		notes_end(STATUS_NONE);
		lttng_files_check(settings, 0);
		notes_save();
		notes_end_copy();
	}
	if (!ret)
		flight_end_write();
	return G_SOURCE_REMOVE;
}

static void on_failure(pid_t pid, uint64_t kind)
{
	uint64_t time = notes_now(), due;

	if (stopped || !tracees_name(pid))
		return;
	has_failed = true;
	flight_note_failure(kind, NULL, pid, time);
	/* Nothing can be deleted from a relay, so there the last slot is kept for the end. */
	if (!settings->folder && writes >= FLIGHT_SLOTS - 1) {
		flight_unwatch(settings->name);
		return;
	}
	/* A write is due anyway. */
	if (++notifications == MOST_NOTIFICATIONS)
		flight_ignore_calls(settings);
	due = flight_due();
	g_clear_handle_id(&timer, g_source_remove);
	if (due <= time)
		write_now(NULL);
	else
		timer = g_timeout_add((due - time) / MILLISECOND, write_now, NULL);
}

static gboolean dump_state(void *unused)
{
	if (!stopped)
		session_dump_state();
	return !stopped;
}

bool lttng_flight_start(const struct settings *chosen, struct fault *fault)
{
	settings = chosen;
	g_timeout_add(DUMP_MS, dump_state, NULL);
	return flight_watch(settings, on_failure, fault);
}

static bool awaits_failure(void)
{
	return !has_failed;
}

bool lttng_flight_stop(const char *cause)
{
	flight_catch_up();
	recorder_serve_while(awaits_failure, LAST_FAILURE_MS);
	stopped = true;
	g_clear_handle_id(&timer, g_source_remove);
	return flight_note_end(cause, notes_now());
}
