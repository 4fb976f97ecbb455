// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/stat.h>

#include "folder.h"
#include "front.h"
#include "list/select.h"
#include "members.h"
#include "message.h"
#include "notes.h"
#include "read/event.h"
#include "read/notes.h"
#include "recorder.h"
#include "ring/idle.h"
#include "ring/trigger.h"
#include "ring_flight.h"
#include "text.h"

/* For what follows a failure: its flushes, its asynchronous event, and the peer's side. */
#define RUN_ON (50 * MILLISECOND)
/* For a snapshot's metadata, notes and objects. */
#define SNAPSHOT_OVERHEAD (256 * KIB)

static const struct plan *plan;
static const struct ring_tally *tally;
static struct store *store;
static uint64_t store_size;

static struct {
	/* For an event, this is NULL until the trace is written. */
	char *cause;
	const char *event;
	pid_t pid;
	/* time is 0 until something sets it off. */
	uint64_t time, bytes_since;
	/* A hang has passed once something completes. */
	bool is_hang, has_passed, written;
} trigger;

void ring_flight_begin(const struct plan *chosen, struct store *kept, uint64_t size,
		       const struct ring_tally *counted)
{
	plan = chosen;
	store = kept;
	store_size = size;
	tally = counted;
}

static bool is_awaited(const struct plan *chosen, enum event_id id)
{
	return event_type(id)->level <= RDMA_LEVEL_WARNING &&
	       any_pattern_matches(chosen->flight_on, event_type(id));
}

bool ring_flight_watches(const struct plan *chosen, enum event_id id)
{
	return is_awaited(chosen, id) || (chosen->flight_idle && idle_watches(id));
}

/* What was taken for a hang may have been a rest, so a failure goes before it. */
static bool is_armed(void)
{
	return !trigger.time || trigger.is_hang;
}

static void set_off(char *cause, const char *event, uint64_t time)
{
	g_free(trigger.cause);
	trigger = (typeof(trigger)){ cause, event, .time = time };
}

void ring_flight_see(const struct drained *event)
{
	if (plan->flight_idle && idle_watches(event->id))
		idle_add(event);
	trigger.has_passed |= trigger.is_hang && event->id == EV(completion);
	if (event->pool == RING_FAILURES && is_armed() && is_awaited(plan, event->id) &&
	    is_trigger(event, plan->flight_on_given)) {
		set_off(NULL, event_type(event->id)->full_name, event->time);
		trigger.pid = event->pid;
	}
}

void ring_flight_lose(enum ring_pool pool, uint64_t time)
{
	idle_restart(time);
	if (pool == RING_FAILURES && is_armed())
		set_off(g_strdup("a failure whose event was lost"), NULL, time);
}

static struct store_totals write_trace(const char *folder, const char *cause, const char *event,
				       uint64_t now)
{
	g_autofree char *inside = g_build_filename(folder, STORE_FOLDER, NULL);
	struct store_totals totals;

	store_snapshot(store, inside, now, &totals);
	folder_release_room();
	members_check();
	notes_set_cause(cause);
	notes_set("flight_event", text_for_json(event));
	notes_set("ended", NULL);
	notes_end(STATUS_NONE);
	ring_notes_set(plan, folder, &totals, tally);
	notes_save();
	folder_reserve_room(plan->folder);
	return totals;
}

static void write_triggered(uint64_t now)
{
	g_autofree char *earlier = g_build_filename(plan->folder, STORE_FOLDER, NULL);

	/* A forked child's name may come after its failure. */
	if (trigger.event)
		trigger.cause = members_failure_in(trigger.pid);
	/* Only a hang's recording is ever there. */
	folder_remove(earlier);
	write_trace(plan->folder, trigger.cause, trigger.event, now);
	trigger.written = true;
}

static void check_for_hang(uint64_t now)
{
	uint64_t since = idle_since();

	if (!since || now < since + plan->flight_idle || !is_armed() || trigger.time == since)
		return;
	set_off(g_strdup_printf("pending work with no completion for %g s",
				(double)plan->flight_idle / SECOND),
		NULL, since);
	trigger.is_hang = true;
}

void ring_flight_check(uint64_t now, uint64_t bytes)
{
	trigger.bytes_since += bytes;
	if (plan->flight_idle)
		check_for_hang(now);
	/* A busy program's aftermath must not push out what led to it. */
	if (!trigger.time || trigger.written ||
	    (now < trigger.time + RUN_ON && trigger.bytes_since < store_size / 8))
		return;
	write_triggered(now);
	recorder_flight_written(trigger.cause);
}

void ring_flight_end(uint64_t now, const char *cause)
{
	if (cause && (!trigger.time || trigger.has_passed))
		set_off(g_strdup(cause), NULL, now);
	if (trigger.time && !trigger.written)
		write_triggered(now);
}

static bool has_room_for_snapshot(void)
{
	g_autoptr(GFile) folder = g_file_new_for_path(plan->folder);
	guint64 used = 0;

	if (!plan->max_size)
		return true;
	g_file_measure_disk_usage(folder, G_FILE_MEASURE_APPARENT_SIZE, NULL, NULL, NULL, &used,
				  NULL, NULL, NULL);
	return used + (1 + !trigger.written) * (store_size + SNAPSHOT_OVERHEAD) <= plan->max_size;
}

struct json_object *ring_flight_snapshot(uint64_t now)
{
	static unsigned int count;
	g_autofree char *name = g_strdup_printf(SNAPSHOT_PREFIX "%u", count + 1);
	g_autofree char *folder = g_build_filename(plan->folder, name, NULL);
	struct json_object *answer = json_object_new_object();
	struct store_totals totals = {};
	const char *error = NULL;

	if (!has_room_for_snapshot()) {
		error = "it could take the folder past --max-size. Move the earlier snapshots away";
	} else if (mkdir(folder, 0700)) {
		error = g_strerror(errno);
	} else {
		count++;
		notes_begin_copy(folder);
		totals = write_trace(folder, "a snapshot", NULL, now);
		notes_end_copy();
		error = totals.error ? g_strerror(totals.error) : NULL;
	}
	json_object_object_add(answer, "folder", text_for_json(name));
	json_object_object_add(answer, "events", json_object_new_uint64(totals.events));
	json_object_object_add(answer, "lost", json_object_new_uint64(totals.lost));
	json_object_object_add(answer, "error", text_for_json(error));
	return answer;
}
