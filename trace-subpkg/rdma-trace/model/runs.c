// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "lifetime.h"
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

static int32_t rank_in(const struct noted_placement *placed)
{
	return placed->rank < MOST_RANKS ? (int32_t)placed->rank : RDMA_ABSENT;
}

static int32_t bounded(uint64_t count)
{
	return count <= MOST_RANKS ? (int32_t)count : 0;
}

/* 0 if the text is no date in ISO 8601. */
static int64_t date_of(const char *text)
{
	g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, NULL);
	int64_t seconds = date ? g_date_time_to_unix(date) : 0;

	if (seconds <= 0 || seconds >= INT64_MAX / 2 / SECOND)
		return 0;
	return seconds * SECOND + g_date_time_get_microsecond(date) * INT64_C(1000);
}

/* `placed` is the placement of the recorder, or of one of its processes. */
static struct series *series_of(struct search *search, const struct notes *notes,
				const struct noted_placement *placed)
{
	bool has_rank = rank_in(placed) != RDMA_ABSENT;
	const char *name = g_intern_string(has_rank ? placed->job : notes->output);
	int32_t size = has_rank ? bounded(placed->job_size) : RDMA_ABSENT;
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

static struct run *run_of(struct search *search, const struct notes *notes,
			  const struct noted_placement *placed)
{
	struct series *series = series_of(search, notes, placed);
	int32_t rank = rank_in(placed), restarts = bounded(placed->restarts);
	g_autofree char *key =
		g_strdup_printf("%p %p %d %d", (void *)series, (void *)notes, rank, restarts);
	struct run *run = g_hash_table_lookup(search->runs, key);

	if (run)
		return run;
	run = g_new(struct run, 1);
	*run = (struct run){ .rank = rank,
			     .number = bounded(notes->run),
			     .restarts = restarts,
			     .host = g_intern_string(notes->host),
			     .processes = g_ptr_array_new() };
	/* A recording around a launcher may hold many attempts, so its times are not those of one run. */
	if (rank == rank_in(&notes->placement) && !strcmp(placed->job, notes->placement.job)) {
		run->start = date_of(notes->started);
		run->end = MAX(run->start, date_of(notes->ended));
	}
	g_hash_table_insert(search->runs, g_steal_pointer(&key), run);
	g_ptr_array_add(series->runs, run);
	return run;
}

static void add_process(struct search *search, struct process *process)
{
	const struct notes *notes = notes_or_empty(process->source->notes);
	/* A recorder that was killed lists no processes. */
	const struct noted_placement *placed =
		process->noted && rank_in(&process->noted->placement) != RDMA_ABSENT ?
			&process->noted->placement :
			&notes->placement;
	struct run *run;

	if (process->pid == RDMA_ABSENT || (placed == &notes->placement && !notes->run))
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
		g_hash_table_add(with_events, (void *)process->source->notes);
	}
	/* A rank that ended before it opened a device has had its attempt too. */
	for (guint i = 0; recordings && i < recordings->len; i++) {
		const struct notes *notes = recordings->pdata[i];

		if (notes->run && !g_hash_table_contains(with_events, notes))
			run_of(&search, notes, &notes->placement);
	}
	return search.all;
}
