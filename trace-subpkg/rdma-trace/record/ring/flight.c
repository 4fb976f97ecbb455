// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/stat.h>

#include "record/flight_writes.h"
#include "ctf/write/folder.h"
#include "record/recorder.h"
#include "catalogue/select.h"
#include "record/tracees.h"
#include "catalogue/event.h"
#include "call_stacks.h"
#include "idle.h"
#include "ctf/write/store_flight.h"
#include "trigger.h"
#include "flight.h"
#include "text.h"

/* For what follows a failure: its flushes, its asynchronous event, and the peer's side. */
#define RUN_ON (50 * MILLISECOND)
/* For a snapshot's metadata, notes and objects. */
#define SNAPSHOT_OVERHEAD (256 * KIB)
/* The ring is not drained meanwhile. */
#define NAMING_PATIENCE_US (200 * G_TIME_SPAN_MILLISECOND)

static const struct settings *settings;
static const struct tally *tally;
static struct store *store;
static uint64_t store_size;
static struct flight_trace *trace;
/* By enum event_id. */
static bool awaited[EVENT_COUNT];
/* What was drained since a write fell due. */
static uint64_t bytes_since;
static unsigned int snapshots;

static bool is_awaited(const struct settings *chosen, enum event_id id)
{
	return event_type(id)->level <= RDMA_LEVEL_WARNING &&
	       any_pattern_matches(chosen->flight_on, event_type(id));
}

void ring_flight_begin(const struct settings *chosen, struct store *kept, uint64_t size,
		       const struct tally *counted)
{
	g_autofree char *folder = g_build_filename(chosen->folder, STORE_FOLDER, NULL);

	settings = chosen;
	store = kept;
	store_size = size;
	tally = counted;
	trace = flight_trace_new(store, folder);
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		awaited[id] = is_awaited(settings, id);
}

bool ring_flight_watches(const struct settings *chosen, enum event_id id)
{
	return is_awaited(chosen, id) || (chosen->flight_idle && idle_watches(id));
}

void ring_flight_see(const struct drained *event)
{
	if (settings->flight_idle && idle_watches(event->id))
		idle_add(event);
	if (event->id == EV(completion))
		flight_note_progress();
	if (event->pool == RING_FAILURES && awaited[event->id] &&
	    is_trigger(event, settings->flight_on_given))
		flight_note_failure(failure_kind(event), event_type(event->id)->full_name,
				    event->pid, event->time);
}

void ring_flight_lose(enum ring_pool pool, uint64_t time)
{
	idle_restart(time);
	if (pool == RING_FAILURES)
		flight_note_lost_failure(time);
}

static void save_notes(const struct store_totals *totals)
{
	folder_release_room();
	notes_end(STATUS_NONE);
	notes_add_ring(totals, tally);
	notes_save();
	folder_reserve_room(settings->folder);
}

static void write_trace(uint64_t now)
{
	struct store_totals totals;

	flight_trace_write(trace, flight_begin_write(now), now, &totals);
	save_notes(&totals);
}

static void check_for_hang(uint64_t now)
{
	static uint64_t noted;
	uint64_t since = idle_since();

	if (!since || now < since + settings->flight_idle || since == noted)
		return;
	noted = since;
	flight_note_hang(settings->flight_idle, since);
}

void ring_flight_check(uint64_t now, uint64_t bytes)
{
	uint64_t due;

	if (settings->flight_idle)
		check_for_hang(now);
	due = flight_due();
	if (!due || now < due)
		return;
	/* Write early if events come fast, or they would overwrite those before the failure. */
	bytes_since += bytes;
	if (now < due + RUN_ON && bytes_since < store_size / 8)
		return;
	bytes_since = 0;
	tracees_check();
	call_stacks_note(NAMING_PATIENCE_US);
	notes_begin_copy(settings->folder);
	write_trace(now);
	notes_end_copy();
	flight_end_write();
}

void ring_flight_end(uint64_t now, const char *cause)
{
	if (flight_note_end(cause, now))
		write_trace(now);
	else
		current_notes->flight_partial = snapshots > 0;
}

static bool has_room_for_snapshot(void)
{
	g_autofree char *own = g_build_filename(settings->folder, STORE_FOLDER, NULL);
	uint64_t taken = folder_size(settings->folder) - folder_size(own);

	return !settings->max_size ||
	       taken + (1 + FLIGHT_SLOTS) * (store_size + SNAPSHOT_OVERHEAD) <= settings->max_size;
}

static void write_snapshot(const char *folder, uint64_t now, struct store_totals *totals)
{
	g_autofree char *inside = g_build_filename(folder, STORE_FOLDER, NULL);
	struct flight_trace *snapshot = flight_trace_new(store, inside);

	flight_trace_write(snapshot, 0, now, totals);
	flight_trace_free(snapshot);
	tracees_check();
	call_stacks_note(NAMING_PATIENCE_US);
	notes_begin_copy(folder);
	current_notes->flight_cause = "a snapshot";
	save_notes(totals);
	notes_end_copy();
}

struct json_object *ring_flight_snapshot(uint64_t now)
{
	g_autofree char *name = g_strdup_printf(SNAPSHOT_PREFIX "%u", snapshots + 1);
	g_autofree char *folder = g_build_filename(settings->folder, name, NULL);
	struct json_object *answer = json_object_new_object();
	struct store_totals totals = {};
	const char *error = NULL;

	if (!has_room_for_snapshot()) {
		error = "it could take the folder past --max-size. Move the earlier snapshots away";
	} else if (mkdir(folder, 0700)) {
		error = g_strerror(errno);
	} else {
		snapshots++;
		write_snapshot(folder, now, &totals);
		error = totals.error ? g_strerror(totals.error) : NULL;
	}
	json_object_object_add(answer, "folder", text_for_json(name));
	json_object_object_add(answer, "events", json_object_new_uint64(totals.events));
	json_object_object_add(answer, "lost", json_object_new_uint64(totals.lost));
	json_object_object_add(answer, "error", text_for_json(error));
	return answer;
}
