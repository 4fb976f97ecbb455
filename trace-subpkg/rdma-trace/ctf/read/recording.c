// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/stat.h>

#include "files.h"
#include "notes.h"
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

static uint64_t recording_dropped(const struct recording *recording)
{
	return notes_count(recording->notes, "events_dropped");
}

void recording_lacks_start(struct recording *recording, const char *path,
			   struct trace_totals *totals)
{
	struct json_object *notes = recording ? recording->notes : NULL;
	bool limited = notes_count(notes, "max_size") && !notes_count(notes, "flight");

	if (recording)
		recording->lacks_start = true;
	/* LTTng does not count them, and nor does a recorder that was killed. */
	if (!notes_count(notes, "events_dropped"))
		totals_warn(totals, "%s holds only the last part of its recording%s", path,
			    limited ? ": older events were dropped by --max-size" : "");
}

static void warn_of_notes(struct recording *recording, struct json_object *notes,
			  struct trace_totals *totals)
{
	uint64_t unlisted = notes_count(notes, "untraced_unlisted");
	struct json_object *entry;

	for (size_t i = 0; (entry = notes_entry(notes, "problems", i)); i++) {
		totals_warn(totals, "%s", json_object_get_string(entry));
		recording_lacks(recording, false);
	}
	for (size_t i = 0; (entry = notes_entry(notes, "untraced", i)); i++)
		totals_warn(totals, "process %s was not traced: %s", notes_text(entry, "pid"),
			    notes_text(entry, "reason"));
	if (unlisted)
		totals_warn(totals, "%" PRIu64 " more processes were not traced", unlisted);
}

static void take_notes(struct recording *recording, struct json_object *notes,
		       struct trace_totals *totals)
{
	recording->notes = json_object_get(notes);
	g_ptr_array_add(totals->notes, notes);
	if (!recording_dropped(recording))
		return;
	totals->dropped_events += recording_dropped(recording);
	totals_warn(totals,
		    "%" PRIu64 " older events were dropped from %s, to fit --max-size or the disk",
		    recording_dropped(recording), recording->path);
	recording_lacks(recording, true);
}

/* Neither a copy of a folder nor a snapshot is a second recording. */
static char *name_in(struct json_object *notes)
{
	const char *recorder = notes_text(notes, "recorder");

	return *recorder ? g_strdup(recorder) :
			   g_compute_checksum_for_string(G_CHECKSUM_SHA256,
							 json_object_to_json_string(notes), -1);
}

static void check_streams(struct recording *recording, const char *folder,
			  struct json_object *notes, struct trace_totals *totals)
{
	struct json_object *entry;
	struct stat status;

	for (size_t i = 0; (entry = notes_entry(notes, "streams", i)); i++) {
		g_autofree char *path = g_build_filename(folder, notes_text(entry, "name"), NULL);

		if (!file_exists(path))
			totals_warn(totals, MISSING_FILE, path);
		else if (!stat(path, &status) && S_ISREG(status.st_mode) &&
			 (uint64_t)status.st_size < notes_count(entry, "size"))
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
	struct json_object *notes;

	if (!file_exists(path))
		return NULL;
	notes = notes_from_file(path, totals);
	name = notes ? name_in(notes) : NULL;
	recording = recording_named(recordings, name ? "notes" : "folder", name ?: folder, folder,
				    totals);
	if (notes && !recording->notes)
		take_notes(recording, notes, totals);
	warn_of_notes(recording, notes, totals);
	check_streams(recording, folder, notes, totals);
	json_object_put(notes);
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
	struct json_object *notes = recording->notes ? NULL : notes_from_message(message);

	if (!notes)
		return;
	take_notes(recording, notes, totals);
	warn_of_notes(recording, notes, totals);
	json_object_put(notes);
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
	if (notes_count(recording->notes, "flight_partial")) {
		totals_warn(totals, "%s is cut short: its flight recording went on after this",
			    recording->path);
		totals->cut_short = true;
	}
	if (*notes_text(recording->notes, "ended"))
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
	uint64_t noted = notes_count(recording->notes, "events_lost");

	if (noted <= recording->lost_events)
		return;
	totals->lost_events += noted - recording->lost_events;
	/* The count went with the start of a stream, or else any event may be among them. */
	recording_lacks(recording, recording->lacks_start);
}

/* Whether each process that joined must have an event with its pid in the trace. */
static bool expects_first_events(const struct recording *recording)
{
	struct json_object *notes = recording->notes;

	for (guint i = 0; i < recording->sources->len; i++)
		if (((struct source *)recording->sources->pdata[i])->lacks_setup)
			return false;
	/* The ring also lists children that only inherited a device, and cannot be late. */
	return !recording->common.lacks_setup &&
	       strcmp(notes_text(notes, "backend"), "ring") != 0 && !notes_count(notes, "flight") &&
	       strcmp(notes_text(notes, "level"), "warning") != 0 &&
	       !g_strcmp0(json_object_get_string(notes_entry(notes, "events", 0)), "rdma_core_*");
}

/* LTTng counts no loss when its daemon is late for a process, or cannot give it buffers. */
static void check_processes(struct recording *recording, struct trace_totals *totals)
{
	struct json_object *entry;

	if (!expects_first_events(recording))
		return;
	for (size_t i = 0; (entry = notes_entry(recording->notes, "processes", i)); i++) {
		int pid = (int)notes_count(entry, "pid");

		if (notes_count(entry, "attached") ||
		    g_hash_table_contains(recording->begun, GINT_TO_POINTER(pid)))
			continue;
		totals_warn(totals,
			    "some or all events of process %d (%s) are missing: the LTTng daemon "
			    "was late for it, or could not give it buffers",
			    pid, notes_text(entry, "name"));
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
