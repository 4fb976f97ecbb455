// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <sys/stat.h>

#include "record/notes.h"
#include "notes.h"
#include "text.h"

static struct json_object *list_streams(const char *folder)
{
	g_autofree char *inside = g_build_filename(folder, STORE_FOLDER, NULL);
	g_autoptr(GDir) entries = g_dir_open(inside, 0, NULL);
	struct json_object *streams = json_object_new_array(), *stream;
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		g_autofree char *relative = g_build_filename(STORE_FOLDER, name, NULL);
		g_autofree char *path = g_build_filename(inside, name, NULL);
		struct stat status;

		if (!strcmp(name, "metadata") || stat(path, &status) || !status.st_size)
			continue;
		stream = json_object_new_object();
		json_object_object_add(stream, "name", text_for_json(relative));
		json_object_object_add(stream, "size", json_object_new_int64(status.st_size));
		json_object_array_add(streams, stream);
	}
	return streams;
}

static struct json_object *list_counts(const struct ring_tally *tally)
{
	struct json_object *counts = json_object_new_object();

	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		if (tally->counts[id])
			json_object_object_add(counts, event_type(id)->full_name,
					       json_object_new_uint64(tally->counts[id]));
	return counts;
}

static void add_problems(bool has_state, const struct store_totals *totals,
			 const struct ring_tally *tally)
{
	if (totals->error == ENOSPC || totals->error == EDQUOT)
		notes_add_problem("the disk is full, so the trace lacks events");
	else if (totals->error)
		notes_add_problem("the trace could not all be written: %s",
				  g_strerror(totals->error));
	if (tally->damaged)
		notes_add_problem("a process wrote over the ring in %" PRIu64
				  " places, so more events may be lost than are counted",
				  tally->damaged);
	if (has_state && (totals->lacks_objects || tally->changes_lost))
		notes_add_problem("there was no room for all the live objects, so some are "
				  "missing or out of date");
}

void ring_notes_set(const struct settings *settings, const char *folder,
		    const struct store_totals *totals, const struct ring_tally *tally)
{
	uint64_t dropped = 0;

	/* To forget the past is what a flight recording is for. */
	for (enum ring_pool pool = 0; !settings->flight && pool < RING_STATE; pool++)
		dropped += totals->dropped[pool];
	notes_set("events_recorded", json_object_new_uint64(totals->events));
	notes_set("events_lost", json_object_new_uint64(totals->lost));
	notes_set("events_dropped", json_object_new_uint64(dropped));
	notes_set("failures", json_object_new_uint64(tally->failures));
	notes_set("counts", list_counts(tally));
	notes_set("streams", list_streams(folder));
	add_problems(settings->flight || totals->dropped[RING_OBJECTS], totals, tally);
}
