// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "fates.h"
#include "jobs.h"
#include "read/notes.h"
#include "tables.h"

/* Notes may be damaged, and no job is larger. */
#define MOST_RANKS (1 << 24)
#define RANGES_SHOWN 12

void job_free(void *data)
{
	struct job *job = data;

	g_ptr_array_unref(job->processes);
	g_free(job);
}

int by_rank(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	return (a->rank > b->rank) - (a->rank < b->rank);
}

static struct job *job_of(struct model *model, GHashTable *jobs, struct json_object *entry)
{
	const char *name = g_intern_string(notes_text(entry, "job"));
	uint64_t size = notes_count(entry, "job_size");
	struct job *job = pair_lookup(jobs, (uintptr_t)name, size);

	if (job)
		return job;
	job = g_new(struct job, 1);
	*job = (struct job){ name, size <= MOST_RANKS ? (int32_t)size : 0, g_ptr_array_new() };
	pair_insert(jobs, (uintptr_t)name, size, job);
	g_ptr_array_add(model->jobs, job);
	return job;
}

static void read_entries(struct model *model, GHashTable *jobs, const struct source *source)
{
	struct json_object *entry;

	for (size_t i = 0; (entry = notes_entry(source->notes, "processes", i)); i++) {
		struct process *process = pair_lookup(model->processes_by_pid, source->host->index,
						      notes_count(entry, "pid"));

		if (!process || process->noted)
			continue;
		process->noted = entry;
		fate_read(process, source->notes);
		if (!json_object_object_get(entry, "rank") ||
		    notes_count(entry, "rank") >= MOST_RANKS)
			continue;
		process->rank = (int32_t)notes_count(entry, "rank");
		process->job = job_of(model, jobs, entry);
		g_ptr_array_add(process->job->processes, process);
	}
}

void jobs_gather(struct model *model)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) jobs = pair_table_new(NULL);

	for (guint i = 0; i < model->processes->len; i++) {
		const struct source *source = AS(process, model->processes->pdata[i])->source;

		if (g_hash_table_add(seen, source->notes))
			read_entries(model, jobs, source);
	}
	for (guint i = 0; i < model->jobs->len; i++)
		g_ptr_array_sort(AS(job, model->jobs->pdata[i])->processes, by_rank);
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

	for (guint i = 0; i < job->processes->len; i++) {
		int32_t rank = AS(process, job->processes->pdata[i])->rank;

		add_range(ranges, next, rank - 1);
		next = rank + 1;
	}
	add_range(ranges, next, job->size - 1);
	return ranges_in_words(ranges);
}
