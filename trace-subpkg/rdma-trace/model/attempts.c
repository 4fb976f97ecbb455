// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Many launchers count no restarts, and torchrun's count differs from node to node. So the
 * Nth run of each rank is the Nth attempt. Only where some ranks ran more often than others
 * do the hosts' clocks decide.
 */
#include "attempts.h"
#include "lifetime.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static struct run *run_at(const GPtrArray *runs, guint index)
{
	return runs->pdata[index];
}

static int by_start(const void *left, const void *right)
{
	return COMPARE((*(struct run *const *)left)->start, (*(struct run *const *)right)->start);
}

static int by_rank_and_number(const void *left, const void *right)
{
	const struct run *a = *(struct run *const *)left, *b = *(struct run *const *)right;

	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	return COMPARE(a->number, b->number) ?: by_start(left, right);
}

static int by_attempt_and_rank(const void *left, const void *right)
{
	const struct run *a = *(struct run *const *)left, *b = *(struct run *const *)right;

	return COMPARE(a->attempt, b->attempt) ?: COMPARE(a->rank, b->rank);
}

/* `end` is that of all the runs in the attempt of `before`. */
static bool is_restart(const struct run *run, const struct run *before, int64_t end)
{
	/* A client and a server, each on its own host, may have folders of one name. */
	if (run->rank == RDMA_ABSENT)
		return run->number > before->number && run->start >= end;
	/* Another host's clock proves nothing, but its folder does. */
	if (run->host != before->host && before->number && run->number > before->number)
		return true;
	return run->start >= end || run->restarts > before->restarts;
}

/* Numbers each rank's runs by themselves. Returns whether all ranks have as many. */
static bool count_per_rank(GPtrArray *runs)
{
	int32_t most = 0;
	int64_t end = 0;
	bool even = true;

	g_ptr_array_sort(runs, by_rank_and_number);
	for (guint i = 0; i < runs->len; i++) {
		struct run *run = run_at(runs, i), *before = i ? run_at(runs, i - 1) : NULL;

		if (!before || before->rank != run->rank)
			run->attempt = 1;
		else
			run->attempt = before->attempt + is_restart(run, before, end);
		end = before && before->rank == run->rank && before->attempt == run->attempt ?
			      MAX(end, run->end) :
			      run->end;
		if (i + 1 < runs->len && run_at(runs, i + 1)->rank == run->rank)
			continue;
		even &= !most || most == run->attempt;
		most = run->attempt;
	}
	return even;
}

/* A rank's latest run so far, and what count_per_rank() gave it. */
struct latest {
	const struct run *run;
	int32_t count;
};

/* An attempt begins when a rank of the present one starts again. */
static void count_by_time(GPtrArray *runs)
{
	g_autoptr(GHashTable) by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	int32_t attempt = 1;

	g_ptr_array_sort(runs, by_start);
	for (guint i = 0; i < runs->len; i++) {
		struct run *run = run_at(runs, i);
		const struct latest *before =
			g_hash_table_lookup(by_rank, GINT_TO_POINTER(run->rank));
		struct latest *latest = g_new(struct latest, 1);
		bool is_same = before && before->count == run->attempt;

		*latest = (struct latest){ run, run->attempt };
		if (before && !is_same && before->run->attempt == attempt) {
			/* Ranks that missed the last attempt may be the first to start this one. */
			for (guint j = i; j-- && run_at(runs, j)->start > before->run->end &&
					  run_at(runs, j)->end > run->start;)
				run_at(runs, j)->attempt = attempt + 1;
			attempt++;
		}
		run->attempt = is_same ? before->run->attempt : attempt;
		g_hash_table_insert(by_rank, GINT_TO_POINTER(run->rank), latest);
	}
}

/* The traces of earlier attempts may not be given, or their job may have had another name. */
static void skip_missing(GPtrArray *runs)
{
	int32_t last = 0;

	for (guint first = 0, next; first < runs->len; first = next) {
		int32_t attempt = run_at(runs, first)->attempt, least = INT32_MAX;

		for (next = first; next < runs->len && run_at(runs, next)->attempt == attempt;
		     next++)
			least = MIN(least, MAX(run_at(runs, next)->number,
					       run_at(runs, next)->restarts + 1));
		/* Commands that are no ranks use up folders' numbers when they run side by side. */
		last = last && run_at(runs, first)->rank == RDMA_ABSENT ? last + 1 :
									  MAX(last + 1, least);
		for (guint i = first; i < next; i++)
			run_at(runs, i)->attempt = last;
	}
}

void attempts_number(GPtrArray *runs)
{
	if (!count_per_rank(runs))
		count_by_time(runs);
	g_ptr_array_sort(runs, by_attempt_and_rank);
	skip_missing(runs);
}

/* A launcher may give each attempt a new name, but the command line keeps its -o. */
static bool are_of_one_job(const struct process *a, const struct process *b)
{
	return (*a->output && a->output == b->output) ||
	       (a->job && b->job && a->job->name == b->job->name);
}

bool attempts_apart(const struct process *a, const struct process *b)
{
	/* A rank that outlives its peer may well talk to the peer's successor. */
	return a->attempt != b->attempt && are_of_one_job(a, b) &&
	       (last_alive(a) < b->first_seen || last_alive(b) < a->first_seen);
}
