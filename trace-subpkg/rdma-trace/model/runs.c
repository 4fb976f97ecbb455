// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fates.h"
#include "ctf/read/notes.h"
#include "runs.h"
#include "tables.h"

/* Notes may be damaged. No job is larger, or is restarted more often. */
#define MOST_RANKS (1 << 24)

struct search {
	GPtrArray *all;
	/* A name and a size to the series; and what tells a run from others to the run. */
	GHashTable *series, *runs;
};

static void run_free(void *data)
{
	struct run *run = data;

	g_ptr_array_unref(run->processes);
	g_free(run);
}

static void series_free(void *data)
{
	struct series *series = data;

	g_ptr_array_unref(series->runs);
	g_free(series);
}

static int32_t rank_in(struct json_object *object)
{
	return json_object_object_get(object, "rank") && notes_count(object, "rank") < MOST_RANKS ?
		       (int32_t)notes_count(object, "rank") :
		       RDMA_ABSENT;
}

static int32_t count_in(struct json_object *object, const char *key)
{
	return notes_count(object, key) <= MOST_RANKS ? (int32_t)notes_count(object, key) : 0;
}

/* 0 if the notes lack it. */
static int64_t date_in(struct json_object *notes, const char *key)
{
	g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(notes_text(notes, key), NULL);
	int64_t seconds = date ? g_date_time_to_unix(date) : 0;

	if (seconds <= 0 || seconds >= INT64_MAX / 2 / SECOND)
		return 0;
	return seconds * SECOND + g_date_time_get_microsecond(date) * INT64_C(1000);
}

/* `placed` has the rank and the job: it is the notes, or an entry of them. */
static struct series *series_of(struct search *search, struct json_object *notes,
				struct json_object *placed)
{
	bool has_rank = rank_in(placed) != RDMA_ABSENT;
	const char *name =
		g_intern_string(has_rank ? notes_text(placed, "job") : notes_text(notes, "output"));
	int32_t size = has_rank ? count_in(placed, "job_size") : RDMA_ABSENT;
	struct series *series = pair_lookup(search->series, (uintptr_t)name, size);

	if (series)
		return series;
	series = g_new(struct series, 1);
	*series = (struct series){ has_rank ? name : NULL, size,
				   g_ptr_array_new_with_free_func(run_free) };
	pair_insert(search->series, (uintptr_t)name, size, series);
	g_ptr_array_add(search->all, series);
	return series;
}

static struct run *run_of(struct search *search, struct json_object *notes,
			  struct json_object *placed)
{
	struct series *series = series_of(search, notes, placed);
	int32_t rank = rank_in(placed), restarts = count_in(placed, "restarts");
	g_autofree char *key =
		g_strdup_printf("%p %p %d %d", (void *)series, (void *)notes, rank, restarts);
	struct run *run = g_hash_table_lookup(search->runs, key);

	if (run)
		return run;
	run = g_new(struct run, 1);
	*run = (struct run){ .rank = rank,
			     .number = count_in(notes, "run"),
			     .restarts = restarts,
			     .host = g_intern_string(notes_text(notes, "host")),
			     .processes = g_ptr_array_new() };
	/* A recording around a launcher may hold many attempts, so its times say nothing. */
	if (rank == rank_in(notes) &&
	    !strcmp(notes_text(placed, "job"), notes_text(notes, "job"))) {
		run->start = date_in(notes, "started");
		run->end = MAX(run->start, date_in(notes, "ended"));
	}
	g_hash_table_insert(search->runs, g_steal_pointer(&key), run);
	g_ptr_array_add(series->runs, run);
	return run;
}

static bool has_run(struct json_object *notes)
{
	return notes_count(notes, "run");
}

static void add_process(struct search *search, struct process *process)
{
	struct json_object *notes = process->source->notes;
	/* A recorder that was killed lists no processes. */
	struct json_object *placed =
		rank_in(process->noted) != RDMA_ABSENT ? process->noted : notes;
	struct run *run;

	if (process->pid == RDMA_ABSENT || (placed == notes && !has_run(notes)))
		return;
	run = run_of(search, notes, placed);
	run->start = MIN(run->start ?: INT64_MAX, process->first_seen);
	run->end = MAX(run->end, last_alive(process));
	g_ptr_array_add(run->processes, process);
}

GPtrArray *runs_find(const struct model *model, const GPtrArray *recordings)
{
	g_autoptr(GHashTable) series = pair_table_new(NULL);
	g_autoptr(GHashTable) runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) with_events = g_hash_table_new(NULL, NULL);
	struct search search = { g_ptr_array_new_with_free_func(series_free), series, runs };

	for (guint i = 0; i < model->processes->len; i++) {
		struct process *process = model->processes->pdata[i];

		add_process(&search, process);
		g_hash_table_add(with_events, process->source->notes);
	}
	/* A rank that ended before it opened a device has had its attempt too. */
	for (guint i = 0; recordings && i < recordings->len; i++) {
		struct json_object *notes = recordings->pdata[i];

		if (has_run(notes) && !g_hash_table_contains(with_events, notes))
			run_of(&search, notes, notes);
	}
	return search.all;
}
