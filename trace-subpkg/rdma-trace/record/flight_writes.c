// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "flight_writes.h"
#include "tracees.h"
#include "notes.h"
#include "catalogue/event.h"
#include "recorder.h"

/* A program may recover from one failure again and again, so the pause between writes doubles. */
#define FIRST_PAUSE SECOND
#define LONGEST_PAUSE (64 * SECOND)
/* A program that ends so soon after a failure is taken to have ended of it. */
#define AFTERMATH SECOND
#define LOST_FAILURE UINT64_MAX

/* In rising order of importance: a slot with an earlier reason is reused first. */
enum reason {
	NO_REASON,
	END,
	REPEATED_FAILURE,
	HANG,
	NEW_FAILURE,
};

/* The latest reason to write. */
static struct {
	enum reason reason;
	uint64_t time;
	/* NULL for a failure until it is written: a forked child's name may come after it. */
	char *cause;
	const char *event;
	pid_t pid;
	bool is_written, has_passed;
} trigger;

static struct slot {
	enum reason reason;
	uint64_t time;
} slots[FLIGHT_SLOTS];

static uint64_t last_write, pause_ns = FIRST_PAUSE;

/* A write that is already due covers a less important reason too, so that one is ignored. */
static bool set_off(enum reason reason, uint64_t time)
{
	if (!trigger.is_written && trigger.reason >= reason)
		return false;
	g_free(trigger.cause);
	trigger = (typeof(trigger)){ reason, time };
	return true;
}

static enum reason reason_of(uint64_t kind)
{
	static GHashTable *kinds;

	kinds = kinds ?: g_hash_table_new(g_int64_hash, g_int64_equal);
	if (g_hash_table_contains(kinds, &kind))
		return REPEATED_FAILURE;
	g_hash_table_add(kinds, memcpy(g_new(uint64_t, 1), &kind, sizeof(kind)));
	return NEW_FAILURE;
}

void flight_note_failure(uint64_t kind, const char *event, pid_t own_pid, uint64_t time)
{
	if (!set_off(reason_of(kind), time))
		return;
	trigger.event = event;
	trigger.pid = own_pid;
}

void flight_note_lost_failure(uint64_t time)
{
	if (set_off(reason_of(LOST_FAILURE), time))
		trigger.cause = g_strdup("a failure whose event was lost");
}

void flight_note_hang(uint64_t idle_ns, uint64_t time)
{
	if (set_off(HANG, time))
		trigger.cause = g_strdup_printf("pending work with no completion for %g s",
						(double)idle_ns / SECOND);
}

void flight_note_progress(void)
{
	trigger.has_passed = true;
}

bool flight_note_end(const char *cause, uint64_t now)
{
	bool is_past = trigger.reason == HANG ? trigger.has_passed : now > trigger.time + AFTERMATH;

	if (!cause && !trigger.reason)
		return false;
	if (cause && (!trigger.reason || is_past)) {
		g_free(trigger.cause);
		trigger = (typeof(trigger)){ .cause = g_strdup(cause) };
	}
	trigger.reason = END;
	return true;
}

uint64_t flight_due(void)
{
	if (trigger.is_written)
		return 0;
	if (trigger.reason == REPEATED_FAILURE)
		return MAX(trigger.time, last_write + pause_ns);
	return trigger.time;
}

/* The slot to overwrite. The first failure may have caused the others, so it is never chosen. */
static struct slot *cheapest_slot(void)
{
	struct slot *first = NULL, *cheapest = NULL, *slot;

	for (slot = slots; slot < slots + FLIGHT_SLOTS; slot++)
		if (slot->reason == NEW_FAILURE && (!first || slot->time < first->time))
			first = slot;
	for (slot = slots; slot < slots + FLIGHT_SLOTS; slot++)
		if (slot != first &&
		    (!cheapest || slot->reason < cheapest->reason ||
		     (slot->reason == cheapest->reason && slot->time < cheapest->time)))
			cheapest = slot;
	return cheapest;
}

unsigned int flight_begin_write(uint64_t now)
{
	struct slot *slot = cheapest_slot();

	*slot = (struct slot){ trigger.reason, now };
	if (trigger.reason == REPEATED_FAILURE)
		pause_ns = MIN(2 * pause_ns, LONGEST_PAUSE);
	last_write = now;
	trigger.is_written = true;
	trigger.cause = trigger.cause ?: tracees_failure_in(trigger.pid);
	current_notes->flight_cause = g_intern_string(trigger.cause);
	current_notes->flight_event = trigger.event ?: "";
	current_notes->flight_partial = trigger.reason != END;
	return slot - slots;
}

void flight_end_write(void)
{
	if (trigger.reason >= HANG)
		recorder_flight_written(trigger.cause);
}
