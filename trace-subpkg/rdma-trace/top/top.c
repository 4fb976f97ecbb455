// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace top: the live counters. */
#include <stdio.h>
#include <unistd.h>

#include "command.h"
#include "message.h"
#include "output.h"
#include "system/process.h"
#include "text.h"

#define MIN_INTERVAL 0.05
#define MAX_INTERVAL 3600.0

static const char *const views[] = {
	[VIEW_QPS] = "qps", [VIEW_CQS] = "cqs", [VIEW_PROCESSES] = "processes", NULL
};

static gboolean once, as_json, for_prometheus;
static char *sort_word, *view_word, *textfile;
static struct sampler sampler = { .interval = 1 };
static struct layout layout;

static const GOptionEntry options[] = {
	{ "once", 0, 0, G_OPTION_ARG_NONE, &once, "Print the table once" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print once, as JSON" },
	{ "prometheus", 0, 0, G_OPTION_ARG_NONE, &for_prometheus,
	  "Print once, in node_exporter's text format" },
	{ "textfile", 0, 0, G_OPTION_ARG_FILENAME, &textfile,
	  "With --prometheus: stay, and keep this file fresh", "FILE" },
	{ "interval", 'i', 0, G_OPTION_ARG_DOUBLE, &sampler.interval,
	  "Measure rates and stalls over this time (default 1)", "SECONDS" },
	{ "pid", 'p', 0, G_OPTION_ARG_INT, &sampler.pid, "Show only this process", "PID" },
	SELECTION_OPTIONS(sampler.selection),
	{ "sort", 's', 0, G_OPTION_ARG_FILENAME, &sort_word,
	  "stall (default), bytes, ops, depth, latency, errors, pid or rank", "KEY" },
	{ "view", 0, 0, G_OPTION_ARG_FILENAME, &view_word, "qps (default), cqs or processes",
	  "VIEW" },
	{}
};

/* Returns the word's index, 0 for NULL, or -1 after complaining. */
static int choose(const char *option, char *word, const char *const *choices)
{
	g_autofree char *all = g_strjoinv(", ", (char **)choices);

	if (!word)
		return 0;
	g_strstrip(word);
	for (int i = 0; choices[i]; i++)
		if (!g_ascii_strcasecmp(word, choices[i]))
			return i;
	usage_error("--%s %s is not one of: %s", option, word, all);
	return -1;
}

static void print_line(char *line)
{
	puts(line);
	g_free(line);
}

static void print_table(const struct sample *sample)
{
	g_autoptr(GPtrArray) rows = table_rows(sample, layout.view, layout.order);

	if (!sample->queues->len) {
		print_line(table_empty(sample, &sampler.selection));
		return;
	}
	print_line(table_summary(sample));
	print_line(table_heading(layout.view));
	for (guint i = 0; i < rows->len; i++)
		print_line(table_line(layout.view, rows->pdata[i]));
}

/* Two samples give the rates. After a signal there is nothing to print. */
static bool measure(GError **error)
{
	if (!sampler_take(&sampler, error))
		return false;
	return (!sampler.sample->queues->len && !sampler.sample->silent) ||
	       (sampler_wait(&sampler, NO_INPUT) == WAKE_DUE && sampler_take(&sampler, error));
}

/* The process refuses its counters or is not read in time, and its queues tell nothing. */
static bool has_no_figure(const struct sample *sample)
{
	for (guint i = 0; i < sample->queues->len; i++) {
		const struct queue *queue = sample->queues->pdata[i];

		if (queue->is_counted || queue->outstanding_sends != UNKNOWN)
			return false;
	}
	return sample->refused || sample->late;
}

static bool print_once(GError **error)
{
	bool measured = measure(error);

	/* Printing can block on a pipe, and a signal must end that. */
	sampler_stop(&sampler);
	if (!measured)
		return false;
	if (textfile) {
		if (!textfile_write(textfile, sampler.sample, error))
			return false;
	} else if (as_json) {
		print_json(sample_as_json(sampler.sample, layout.order));
	} else if (for_prometheus) {
		g_autofree char *text = sample_for_prometheus(sampler.sample);

		fputs(text, stdout);
	} else {
		print_table(sampler.sample);
	}
	return !sampler.pid || !has_no_figure(sampler.sample);
}

static bool show(GError **error)
{
	if (textfile && !once)
		return textfile_keep_fresh(textfile, &sampler, error);
	if (once || as_json || for_prometheus || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		return print_once(error);
	return show_on_screen(&sampler, layout, error);
}

static int top(char **operands)
{
	g_autoptr(GError) error = NULL;
	struct process_status process;
	bool shown;
	int view;

	if (as_json && for_prometheus)
		return usage_error("choose one of --json and --prometheus");
	if (textfile && !for_prometheus)
		return usage_error("--textfile needs --prometheus");
	if (textfile && !*textfile)
		return usage_error("--textfile is empty: give a file's name");
	if (!(sampler.interval >= MIN_INTERVAL && sampler.interval <= MAX_INTERVAL))
		return usage_error("--interval must be from %g to %g seconds", MIN_INTERVAL,
				   MAX_INTERVAL);
	layout.order.key = choose("sort", sort_word, sort_keys);
	view = choose("view", view_word, views);
	if (layout.order.key < 0 || view < 0 || !selection_prepare(&sampler.selection))
		return EXIT_TROUBLE;
	layout.view = view;
	if (sampler.pid && !process_find(sampler.pid, &process)) {
		complain("there is no process %d", sampler.pid);
		return EXIT_TROUBLE;
	}

	shown = sampler_start(&sampler, &error) && show(&error);
	sampler_clear(&sampler);
	if (shown)
		return 0;
	if (error)
		complain("%s", error->message);
	return EXIT_TROUBLE;
}

COMMAND(top, .summary = "show the live counters of QPs and CQs", .options = options, .run = top);
