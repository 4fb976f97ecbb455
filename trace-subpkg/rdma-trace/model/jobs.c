// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "jobs.h"
#include "ctf/notes.h"
#include "runs.h"

#define RANGES_SHOWN 12

void job_free(void *data)
{
	struct job *job = data;

	g_ptr_array_unref(job->processes);
	g_array_unref(job->ranks);
	g_free(job);
}

int by_rank(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	return (a->rank > b->rank) - (a->rank < b->rank);
}

static int runs_by_rank(const void *left, const void *right)
{
	const struct run *a = *(struct run *const *)left, *b = *(struct run *const *)right;

	return (a->rank > b->rank) - (a->rank < b->rank);
}

static void add_run(struct model *model, struct job *job, const struct run *run)
{
	for (guint i = 0; i < run->processes->len; i++) {
		struct process *process = run->processes->pdata[i];

		process->attempt = run->attempt;
		process->output = g_intern_string(process->source->notes->output);
		model->has_restarts |= run->attempt > 1;
		if (!job)
			continue;
		process->rank = run->rank;
		process->job = job;
		g_ptr_array_add(job->processes, process);
	}
}

/* `present` has the earlier runs that left a trace. It keeps those that live on, and gains these. */
static void add_attempt(struct model *model, const struct series *series, struct run **runs,
			guint count, GPtrArray *present)
{
	g_autoptr(GHashTable) started = g_hash_table_new(NULL, NULL);
	struct job *job = g_new(struct job, 1);
	int64_t start = INT64_MAX;

	*job = (struct job){ series->name, series->size, runs[0]->attempt, g_ptr_array_new(),
			     g_array_new(false, false, sizeof(int32_t)) };
	for (guint i = 0; i < count; i++) {
		g_hash_table_add(started, GINT_TO_POINTER(runs[i]->rank));
		start = MIN(start, runs[i]->start);
	}
	for (guint i = present->len; i--;)
		if (AS(run, present->pdata[i])->end < start ||
		    g_hash_table_contains(started,
					  GINT_TO_POINTER(AS(run, present->pdata[i])->rank)))
			g_ptr_array_remove_index_fast(present, i);
	for (guint i = 0; i < count; i++) {
		add_run(model, job, runs[i]);
		if (runs[i]->processes->len)
			g_ptr_array_add(present, runs[i]);
	}
	g_ptr_array_sort(present, runs_by_rank);
	for (guint i = 0; i < present->len; i++)
		g_array_append_val(job->ranks, AS(run, present->pdata[i])->rank);
	if (job->processes->len)
		g_ptr_array_add(model->jobs, job);
	else
		job_free(job);
}

static void add_series(struct model *model, const struct series *series)
{
	g_autoptr(GPtrArray) present = g_ptr_array_new();
	struct run **runs = (struct run **)series->runs->pdata;

	attempts_number(series->runs);
	for (guint i = 0, first = 0; i < series->runs->len; i++) {
		if (!series->name) {
			add_run(model, NULL, runs[i]);
		} else if (i + 1 == series->runs->len || runs[i + 1]->attempt != runs[i]->attempt) {
			add_attempt(model, series, runs + first, i + 1 - first, present);
			first = i + 1;
		}
	}
}

void jobs_gather(struct model *model)
{
	g_autoptr(GPtrArray) all = runs_find(model, model->recordings);

	for (guint i = 0; i < all->len; i++)
		add_series(model, all->pdata[i]);
}

struct range {
	int32_t first, last;
};

/* They come in order, and may touch or overlap. */
static void add_range(GArray *ranges, int32_t first, int32_t last)
{
	struct range *latest =
		ranges->len ? &g_array_index(ranges, struct range, ranges->len - 1) : NULL;

	if (first > last)
		return;
	if (latest && first <= latest->last + 1)
		latest->last = last;
	else
		g_array_append_vals(ranges, &(struct range){ first, last }, 1);
}

static char *ranges_in_words(const GArray *ranges)
{
	g_autoptr(GString) text = g_string_new("");
	int32_t all = 0, more = 0;

	for (guint i = 0; i < ranges->len; i++) {
		struct range range = g_array_index(ranges, struct range, i);

		all += range.last - range.first + 1;
		if (i >= RANGES_SHOWN) {
			more += range.last - range.first + 1;
			continue;
		}
		g_string_append_printf(text, "%s%d", i ? ", " : "", range.first);
		if (range.last > range.first)
			g_string_append_printf(text, "-%d", range.last);
	}
	if (more)
		g_string_append_printf(text, " and %d more", more);
	return all ? g_strdup_printf("rank%s %s", all == 1 ? "" : "s", text->str) : NULL;
}

char *ranks_in_words(const GPtrArray *processes)
{
	g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	g_ptr_array_extend(sorted, (GPtrArray *)processes, NULL, NULL);
	g_ptr_array_sort(sorted, by_rank);
	for (guint i = 0; i < sorted->len; i++) {
		const struct process *process = sorted->pdata[i];

		if (process->job)
			add_range(ranges, process->rank, process->rank);
	}
	return ranges_in_words(ranges);
}

char *missing_ranks_in_words(const struct job *job)
{
	g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
	int32_t next = 0;

	for (guint i = 0; i < job->ranks->len; i++) {
		int32_t rank = g_array_index(job->ranks, int32_t, i);

		add_range(ranges, next, rank - 1);
		next = rank + 1;
	}
	add_range(ranges, next, job->size - 1);
	return ranges_in_words(ranges);
}
