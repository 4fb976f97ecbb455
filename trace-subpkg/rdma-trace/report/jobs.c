// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A job on one screen: totals, the spread across its ranks, and those that stand out. */
#include <inttypes.h>
#include <string.h>

#include "figures.h"
#include "model/jobs.h"
#include "model/offsets.h"

#define ENDS_SHOWN 3
#define ROW "  %-16s %10s %10s %10s %10s  %s"

enum measure {
	SENDS,
	SENT,
	RECEIVED,
	QPS,
	ERRORS,
	SLOWEST_SEND,
	LONGEST_PAUSE,
	SETUP,
	MEASURES
};

static const struct {
	const char *title;
	struct cell (*cell)(double value);
	/* A smaller distance from the median is not worth a look. */
	double notable;
	/* It needs the events of requests. Its sum means something. */
	bool of_requests, adds_up;
} measures[MEASURES] = {
	[SENDS] = { "sends", count_cell, 100, true, true },
	[SENT] = { "bytes posted", size_cell, 65536, true, true },
	[RECEIVED] = { "bytes received", size_cell, 65536, true, true },
	[QPS] = { "QPs", count_cell, 4, false, true },
	[ERRORS] = { "failed requests", count_cell, 1, false, true },
	[SLOWEST_SEND] = { "slowest send", duration_cell, 100 * MILLISECOND, true },
	[LONGEST_PAUSE] = { "longest pause", duration_cell, 100 * MILLISECOND, true },
	[SETUP] = { "set-up calls", duration_cell, 100 * MILLISECOND, false, true },
};

struct figures {
	double of[MEASURES];
	bool is_sampled;
};

static void add_qp(double *of, const struct qp *qp)
{
	of[SENDS] += (double)qp->queue[SEND].posted;
	of[SENT] += (double)qp->queue[SEND].posted_bytes;
	of[RECEIVED] += (double)qp->received_bytes;
	of[QPS]++;
	of[ERRORS] += failed_requests(qp);
	of[SLOWEST_SEND] = MAX(of[SLOWEST_SEND], (double)qp->queue[SEND].latency.max);
}

/* By the process's index. */
static struct figures *measure_all(const struct model *model)
{
	struct figures *all = g_new0(struct figures, model->processes->len);

	for (guint i = 0; i < model->qps->len; i++) {
		const struct qp *qp = model->qps->pdata[i];

		add_qp(all[qp->object.process->index].of, qp);
		all[qp->object.process->index].is_sampled |= qp->is_sampled;
	}
	for (guint i = 0; i < model->processes->len; i++) {
		const struct process *process = model->processes->pdata[i];

		all[i].of[LONGEST_PAUSE] = (double)process->pauses[0];
		all[i].of[SETUP] = setup_time(process);
	}
	return all;
}

struct sample {
	double value;
	struct process *process;
};

static int by_value(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

static void add_outliers(GString *lines, const char *title, const char *how, GPtrArray *processes)
{
	g_autofree char *ranks = ranks_in_words(processes);

	if (ranks)
		g_string_append_printf(lines, "  %s %s the median: %s\n", title, how, ranks);
}

static void print_spread(const struct job *job, const struct figures *all, enum measure measure,
			 GString *outliers)
{
	struct cell (*cell)(double value) = measures[measure].cell;
	struct sample *samples = g_new(struct sample, job->processes->len);
	guint count = 0;
	g_autoptr(GPtrArray) high = g_ptr_array_new(), low = g_ptr_array_new();
	g_autofree char *top = NULL;
	double sum = 0, median;

	for (guint i = 0; i < job->processes->len; i++) {
		struct process *process = job->processes->pdata[i];
		double value = all[process->index].of[measure];

		if ((measures[measure].of_requests && !process->source->recorded[EV(post_send)]) ||
		    (all[process->index].is_sampled &&
		     (measure == RECEIVED ||
		      (measures[measure].of_requests && !process->last_traffic)))) {
			count = 0;
			break;
		}
		/* A rank none of whose sends could be timed has no slowest. */
		if (value || measure != SLOWEST_SEND)
			samples[count++] = (struct sample){ value, process };
		sum += value;
	}
	if (!count) {
		print_line(ROW, measures[measure].title, "-", "-", "-", "-", "");
		g_free(samples);
		return;
	}
	qsort(samples, count, sizeof(*samples), by_value);
	median = samples[(count - 1) / 2].value;
	for (guint i = 0; i < count; i++) {
		double value = samples[i].value;

		if (value > 2 * median && value - median >= measures[measure].notable)
			g_ptr_array_add(high, samples[i].process);
		if (value < median / 2 && median - value >= measures[measure].notable &&
		    cell != duration_cell)
			g_ptr_array_add(low, samples[i].process);
	}
	if (samples[count - 1].value > samples[0].value)
		top = g_strdup_printf("rank %d", samples[count - 1].process->rank);
	print_line(ROW, measures[measure].title, measures[measure].adds_up ? cell(sum).text : "",
		   cell(samples[0].value).text, cell(median).text,
		   cell(samples[count - 1].value).text, top ?: "");
	add_outliers(outliers, measures[measure].title, "over twice", high);
	add_outliers(outliers, measures[measure].title, "under half", low);
	g_free(samples);
}

/* A signal's number, or minus the exit status. 0 if it ended well, or nothing is known. */
static int bad_end(const struct process *process)
{
	return process->lifetime.signal > 0 ? process->lifetime.signal :
					      -MAX(process->lifetime.exit_status, 0);
}

static void print_ends(const struct job *job)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < job->processes->len && g_hash_table_size(shown) < ENDS_SHOWN; i++) {
		int end = bad_end(job->processes->pdata[i]);
		g_autoptr(GPtrArray) alike = g_ptr_array_new();
		g_autofree char *ranks = NULL;

		if (!end || !g_hash_table_add(shown, GINT_TO_POINTER(end)))
			continue;
		for (guint j = i; j < job->processes->len; j++)
			if (bad_end(job->processes->pdata[j]) == end)
				g_ptr_array_add(alike, job->processes->pdata[j]);
		ranks = ranks_in_words(alike);
		print_line("  %s %d: %s", end > 0 ? "killed by signal" : "exit status", abs(end),
			   ranks);
	}
}

static void print_job(const struct model *model, const struct job *job, const struct figures *all)
{
	g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
	g_autofree char *ranks = ranks_in_words(job->processes);
	g_autofree char *attempt =
		model->has_restarts ? g_strdup_printf(", attempt %d", job->attempt) : NULL;
	g_autoptr(GString) outliers = g_string_new("");
	g_autoptr(GPtrArray) sampled = g_ptr_array_new();

	for (guint i = 0; i < job->processes->len; i++)
		g_hash_table_add(hosts, AS(process, job->processes->pdata[i])->host);
	putchar('\n');
	print_line("Job%s%s%s: %s, on %u host%s", *job->name ? " " : "", job->name, attempt ?: "",
		   ranks, g_hash_table_size(hosts), g_hash_table_size(hosts) == 1 ? "" : "s");
	print_ends(job);
	putchar('\n');
	print_line(ROW, "", "total", "least", "median", "most", "in");
	for (enum measure measure = 0; measure < MEASURES; measure++)
		print_spread(job, all, measure, outliers);
	for (guint i = 0; i < job->processes->len; i++)
		if (all[AS(process, job->processes->pdata[i])->index].is_sampled)
			g_ptr_array_add(sampled, job->processes->pdata[i]);
	if (sampled->len) {
		g_autofree char *those = ranks_in_words(sampled);

		print_line("  Sends, bytes and pauses are sampled in %s, for work without verbs.",
			   those);
	}
	add_port_outliers(model, job, outliers);
	printf("\nOutliers%s\n", outliers->len ? "" : ": none");
	for (char *rest = outliers->str, *line; (line = strsep(&rest, "\n")) && *line;)
		print_line("%s", line);
	print_hosts(model, job);
	print_traffic(model, job);
}

/* Of the two hosts whose clocks are surely furthest apart. */
static void print_clocks(const struct model *model)
{
	const struct offset_bound *worst = NULL, *back = NULL;

	for (guint i = 0; i < model->offsets->len; i++) {
		const struct offset_bound *bound = model->offsets->pdata[i];

		if ((!worst || bound->at_most < worst->at_most) &&
		    offset_bound(model, bound->to, bound->from)) {
			worst = bound;
			back = offset_bound(model, bound->to, bound->from);
		}
	}
	if (worst)
		print_line("Largest clock offset: %s is %.6f to %.6f s ahead of %s",
			   worst->from->name, (double)offset_range(back, worst).least / SECOND,
			   (double)offset_range(back, worst).most / SECOND, worst->to->name);
}

void print_jobs(const struct model *model, const struct trace_totals *totals)
{
	struct figures *all = measure_all(model);
	unsigned int others = 0;

	print_losses(totals, JOB_WARNINGS);
	print_line("%" PRIu64 " events, %s", totals->events, totals_verdict(totals));
	print_clocks(model);
	for (guint i = 0; i < model->jobs->len; i++)
		print_job(model, model->jobs->pdata[i], all);
	for (guint i = 0; i < model->processes->len; i++) {
		const struct process *process = model->processes->pdata[i];

		others += !process->job && process->pid != RDMA_ABSENT;
	}
	putchar('\n');
	if (others)
		printf("Processes of no job, not shown: %u. ", others);
	print_line("For detail, add --rank N or --full.");
	g_free(all);
}
