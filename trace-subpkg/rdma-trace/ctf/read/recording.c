// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/stat.h>

#include "files.h"
#include "traces.h"

/* From LTTng's deepest folder, SNAPSHOT/ust/uid/0/64-bit, up to the recording's. */
#define MAX_DEPTH 5

/* Finds the recording that is known by this kind of name, or makes one at path. */
static struct recording *recording_named(GPtrArray *recordings, const char *kind, const char *name,
					 const char *path, struct trace_totals *totals)
{
	g_autofree char *key = g_strjoin(" ", kind, name, NULL);
	struct recording *recording = g_hash_table_lookup(totals->recordings, key);

	if (recording)
		return recording;
	recording = g_new0(struct recording, 1);
	g_hash_table_insert(totals->recordings, g_steal_pointer(&key), recording);
	recording->path = g_strdup(path);
	recording->sources = g_ptr_array_new();
	recording->begun = g_hash_table_new(NULL, NULL);
	g_ptr_array_add(recordings, recording);
	return recording;
}

void recording_free(struct recording *recording)
{
	g_free(recording->path);
	g_ptr_array_unref(recording->sources);
	g_hash_table_unref(recording->begun);
	g_free(recording);
}

void recording_lacks(struct recording *recording, bool only_requests)
{
	source_lacks(&recording->common, only_requests);
}

void recording_lacks_start(struct recording *recording, const char *path,
			   struct trace_totals *totals)
{
	const struct notes *notes = notes_or_empty(recording ? recording->notes : NULL);
	bool limited = notes->max_size && !notes->flight;

	if (recording)
		recording->lacks_start = true;
	/* LTTng and a killed recorder do not count dropped events, so warn without a count. */
	if (!notes->events_dropped)
		totals_warn(totals, "%s holds only the last part of its recording%s", path,
			    limited ? ": older events were dropped by --max-size" : "");
}

static void warn_of_notes(struct recording *recording, const struct notes *notes,
			  struct trace_totals *totals)
{
	for (guint i = 0; i < notes->problems->len; i++) {
		totals_warn(totals, "%s", (char *)notes->problems->pdata[i]);
		recording_lacks(recording, false);
	}
	for (guint i = 0; i < notes->untraced->len; i++) {
		const struct noted_process *process = notes->untraced->pdata[i];

		totals_warn(totals, "process %" PRIu64 " was not traced: %s", process->pid,
			    process->reason);
	}
	if (notes->untraced_unlisted)
		totals_warn(totals, "%" PRIu64 " more processes were not traced",
			    notes->untraced_unlisted);
}

/* The totals own the notes from here on. */
static void take_notes(struct recording *recording, struct notes *notes,
		       struct trace_totals *totals)
{
	recording->notes = notes;
	g_ptr_array_add(totals->notes, notes);
	if (!notes->events_dropped)
		return;
	totals->dropped_events += notes->events_dropped;
	totals_warn(totals,
		    "%" PRIu64 " older events were dropped from %s, to fit --max-size or the disk",
		    notes->events_dropped, recording->path);
	recording_lacks(recording, true);
}

/* A copy of a folder, or a snapshot, gets the same name, so it does not count as a second recording. */
static char *name_in(const struct notes *notes)
{
	g_autofree char *text = *notes->recorder ? NULL : notes_format(notes, 0, NULL);

	return text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) :
		      g_strdup(notes->recorder);
}

/* NULL if the file is empty, and with a warning if it is damaged. */
static struct notes *notes_from_file(const char *path, struct trace_totals *totals)
{
	g_autoptr(GBytes) bytes = file_contents(path, totals);
	struct notes *notes;

	if (!bytes || !g_bytes_get_size(bytes))
		return NULL;
	notes = notes_parse(g_bytes_get_data(bytes, NULL));
	if (!notes)
		totals_warn(totals, "%s is truncated or damaged, and was left out", path);
	return notes;
}

static void check_streams(struct recording *recording, const char *folder,
			  const struct notes *notes, struct trace_totals *totals)
{
	struct stat status;

	for (guint i = 0; i < notes->streams->len; i++) {
		const struct noted_stream *entry = notes->streams->pdata[i];
		g_autofree char *path = g_build_filename(folder, entry->name, NULL);

		if (!file_exists(path))
			totals_warn(totals, MISSING_FILE, path);
		else if (!stat(path, &status) && S_ISREG(status.st_mode) &&
			 (uint64_t)status.st_size < entry->size)
			totals_warn(totals, TRUNCATED_FILE, path, (uint64_t)status.st_size);
		else
			continue;
		recording_lacks(recording, holds_only_requests(path));
	}
}

struct recording *recording_in(GPtrArray *recordings, const char *folder,
			       struct trace_totals *totals)
{
	g_autofree char *path = g_build_filename(folder, NOTES_NAME, NULL);
	g_autofree char *name = NULL;
	struct recording *recording;
	struct notes *notes;

	if (!file_exists(path))
		return NULL;
	notes = notes_from_file(path, totals);
	if (!notes)
		return recording_named(recordings, "folder", folder, folder, totals);
	name = name_in(notes);
	recording = recording_named(recordings, "notes", name, folder, totals);
	if (!recording->notes)
		take_notes(recording, notes, totals);
	warn_of_notes(recording, notes, totals);
	check_streams(recording, folder, notes, totals);
	if (recording->notes != notes)
		notes_free(notes);
	return recording;
}

struct recording *recording_around(GPtrArray *recordings, const char *folder, const char *session,
				   struct trace_totals *totals)
{
	g_autofree char *above = realpath(folder, NULL);
	struct recording *recording;

	for (int i = 0; above && i < MAX_DEPTH; i++) {
		g_autofree char *below = above;

		above = g_path_get_dirname(below);
		recording = recording_in(recordings, above, totals);
		if (recording)
			return recording;
	}
	/* On a relay each user has a trace, and only one of them has the notes. */
	return recording_named(recordings, session ? "session" : "folder", session ?: folder,
			       folder, totals);
}

void recording_read_message(struct recording *recording, const char *message,
			    struct trace_totals *totals)
{
	struct notes *notes = NULL;

	if (!recording->notes && g_str_has_prefix(message, NOTES_NAME " "))
		notes = notes_parse(message + strlen(NOTES_NAME));
	if (!notes)
		return;
	take_notes(recording, notes, totals);
	warn_of_notes(recording, notes, totals);
}

void recording_mark(struct recording *recording)
{
	for (guint i = 0; i < recording->sources->len; i++) {
		struct source *source = recording->sources->pdata[i];

		source->notes = recording->notes;
		if (recording->common.incomplete)
			source_lacks(source, !recording->common.lacks_setup);
	}
}

static void check_end(struct recording *recording, struct trace_totals *totals)
{
	const struct notes *notes = notes_or_empty(recording->notes);

	if (notes->flight_partial > 0) {
		totals_warn(totals, "%s is cut short: its flight recording went on after this",
			    recording->path);
		totals->cut_short = true;
	}
	if (*notes->ended)
		return;
	totals_warn(totals, "%s is cut short: %s", recording->path,
		    recording->notes ? "its recorder was killed, ran out of room, or still runs" :
				       "its recorder left no " NOTES_NAME
				       " that says how it ended");
	totals->cut_short = true;
	recording_lacks(recording, false);
}

static void count_losses(struct recording *recording, struct trace_totals *totals)
{
	uint64_t noted = MAX(notes_or_empty(recording->notes)->events_lost, 0);

	if (noted <= recording->lost_events)
		return;
	totals->lost_events += noted - recording->lost_events;
	/* If a stream lacks its start, these were requests. Otherwise they may be any event. */
	recording_lacks(recording, recording->lacks_start);
}

/* Whether each process that joined must have an event with its pid in the trace. */
static bool expects_first_events(const struct recording *recording)
{
	const struct notes *notes = notes_or_empty(recording->notes);

	for (guint i = 0; i < recording->sources->len; i++)
		if (((struct source *)recording->sources->pdata[i])->lacks_setup)
			return false;
	/* The ring also lists children that only inherited a device, and cannot be late. */
	return !recording->common.lacks_setup && strcmp(notes->backend, "ring") != 0 &&
	       !notes->flight && strcmp(notes->level, "warning") != 0 && notes->events->len &&
	       !strcmp(notes->events->pdata[0], "rdma_core_*");
}

/* LTTng counts no loss when its daemon is late for a process, or cannot give it buffers. */
static void check_processes(struct recording *recording, struct trace_totals *totals)
{
	if (!expects_first_events(recording))
		return;
	for (guint i = 0; i < recording->notes->processes->len; i++) {
		const struct noted_process *entry = recording->notes->processes->pdata[i];
		int pid = (int)entry->pid;

		if (entry->attached > 0 ||
		    g_hash_table_contains(recording->begun, GINT_TO_POINTER(pid)))
			continue;
		totals_warn(totals,
			    "some or all events of process %d (%s) are missing: the LTTng daemon "
			    "was late for it, or could not give it buffers",
			    pid, entry->name);
		recording_lacks(recording, false);
	}
}

void recording_finish(struct recording *recording, struct trace_totals *totals)
{
	check_end(recording, totals);
	count_losses(recording, totals);
	check_processes(recording, totals);
	recording_mark(recording);
}
