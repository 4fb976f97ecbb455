// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "attached.h"

#include "live/census.h"
#include "live/lease.h"
#include "live/slots.h"
#include "message.h"
#include "sample.h"
#include "segments.h"

/* A search reads the mappings of every process. */
#define SEARCH_US (5 * G_TIME_SPAN_SECOND)
#define FIRST_ANSWER_US (2 * G_TIME_SPAN_SECOND)
#define ANSWER_US (G_TIME_SPAN_SECOND / 2)

static void let_go(void *holder)
{
	if (holder)
		lease_end(holder);
	g_free(holder);
}

static bool has_segment(const GArray *segments, pid_t pid)
{
	for (guint i = 0; i < segments->len; i++)
		if (g_array_index(segments, struct segment, i).pid == pid)
			return true;
	return false;
}

static bool is_chosen(pid_t pid, const struct selection *selection)
{
	struct identity identity;
	bool chosen;

	if (!selection->user && !selection->job)
		return true;
	chosen = identity_read(&identity, pid) && selection_matches(selection, &identity);
	identity_clear(&identity);
	return chosen;
}

static bool attach(struct attached *attached, pid_t pid, struct fault *fault)
{
	struct holder *holder = g_new(struct holder, 1);

	*holder = (struct holder){ .kind = LEASE_COUNTERS, .answer = live_slots_copy };
	if (!lease_begin(holder, pid, fault))
		g_clear_pointer(&holder, g_free);
	g_hash_table_insert(attached->holders, GINT_TO_POINTER(pid), holder);
	return holder;
}

/* A pid that is used again gets a new try. */
static gboolean has_ended(void *pid, void *holder, void *unused)
{
	struct process_status status;

	return !holder && !process_find(GPOINTER_TO_INT(pid), &status);
}

/* Returns whether any is new. */
static bool search(struct attached *attached, const GArray *segments, pid_t only,
		   const struct selection *selection, struct fault *fault)
{
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
	g_auto(Fault) forbidden = {};
	unsigned int hidden;
	bool any = false;

	if (only) {
		g_array_append_val(pids, only);
	} else if (attaching_is_allowed(&forbidden)) {
		g_array_unref(pids);
		pids = census_take(&hidden);
	}
	g_hash_table_foreach_remove(attached->holders, has_ended, NULL);
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		g_auto(Fault) later = {};

		if (!g_hash_table_contains(attached->holders, GINT_TO_POINTER(pid)) &&
		    !has_segment(segments, pid) && is_chosen(pid, selection))
			any |= attach(attached, pid, fault->cause ? &later : fault);
	}
	return any;
}

static void add_copy(GArray *segments, pid_t pid, GBytes *copy)
{
	size_t left, used;
	const char *at = g_bytes_get_data(copy, &left);

	while ((used = slots_in_use(at, left) * COUNTERS_SLOT_SIZE)) {
		g_array_append_vals(segments, &(struct segment){ pid, at, used, .is_copy = true },
				    1);
		at += used;
		left -= used;
	}
}

static void collect(struct attached *attached, GArray *segments, int64_t deadline,
		    struct fault *unfit)
{
	struct holder *holder;
	GHashTableIter all;
	void *pid;

	attached->silent = 0;
	for (g_hash_table_iter_init(&all, attached->holders);
	     g_hash_table_iter_next(&all, &pid, (void **)&holder);)
		if (holder)
			errand_ask(&holder->errand);
	for (g_hash_table_iter_init(&all, attached->holders);
	     g_hash_table_iter_next(&all, &pid, (void **)&holder);) {
		GBytes *copy = holder ? errand_await(&holder->errand, deadline) : NULL;

		if (!copy)
			continue;
		g_ptr_array_add(attached->copies, copy);
		fault_clear(unfit);
		/* The next search tries again: it may yet open a device. */
		if (!lease_check(holder, unfit) || holder->report->is_gone ||
		    !process_still_runs(&holder->target.status)) {
			g_hash_table_iter_remove(&all);
			continue;
		}
		attached->silent += !holder->report->state && !holder->report->is_refused;
		if (!has_segment(segments, GPOINTER_TO_INT(pid)))
			add_copy(segments, GPOINTER_TO_INT(pid), copy);
	}
}

void attached_add_segments(struct attached *attached, GArray *segments, pid_t pid,
			   const struct selection *selection, bool quiet)
{
	g_auto(Fault) refused = {}, unfit = {};
	bool is_first = !attached->holders, any_new = false;

	if (is_first) {
		attached->holders = g_hash_table_new_full(NULL, NULL, NULL, let_go);
		attached->copies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	}
	g_ptr_array_set_size(attached->copies, 0);
	if (is_first || g_get_monotonic_time() > attached->searched_us + SEARCH_US) {
		any_new = search(attached, segments, pid, selection, &refused);
		attached->searched_us = g_get_monotonic_time();
	}
	collect(attached, segments,
		g_get_monotonic_time() + (any_new ? FIRST_ANSWER_US : ANSWER_US), &unfit);
	if (is_first && pid && (refused.cause || unfit.cause))
		fault_print(refused.cause ? &refused : &unfit, "no counters");
	else if (refused.cause && !quiet)
		fault_print(&refused, "left out");
}

void attached_clear(struct attached *attached)
{
	g_clear_pointer(&attached->holders, g_hash_table_unref);
	g_clear_pointer(&attached->copies, g_ptr_array_unref);
}
