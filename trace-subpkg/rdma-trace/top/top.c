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
static char *sort_word, *view_word;
static struct top_options chosen = { .interval = 1 };

static const GOptionEntry options[] = {
	{ "once", 0, 0, G_OPTION_ARG_NONE, &once, "Print the table once" },
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print once, as JSON" },
	{ "prometheus", 0, 0, G_OPTION_ARG_NONE, &for_prometheus,
	  "Print once, in node_exporter's text format" },
	{ "interval", 'i', 0, G_OPTION_ARG_DOUBLE, &chosen.interval,
	  "Measure rates and stalls over this time (default 1)", "SECONDS" },
	{ "pid", 'p', 0, G_OPTION_ARG_INT, &chosen.pid, "Show only this process", "PID" },
	{ "sort", 's', 0, G_OPTION_ARG_FILENAME, &sort_word,
	  "stall (default), bytes, ops, depth, latency, errors or pid", "KEY" },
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
	g_autoptr(GPtrArray) rows = table_rows(sample, chosen.view, chosen.order);

	if (!sample->queues->len) {
		puts(NO_COUNTERS);
		return;
	}
	print_line(table_summary(sample));
	print_line(table_heading(chosen.view));
	for (guint i = 0; i < rows->len; i++)
		print_line(table_line(chosen.view, rows->pdata[i]));
}

static bool print_once(GError **error)
{
	struct sample *sample = sample_take(NULL, chosen.pid, error);

	if (sample && sample->queues->len) {
		g_usleep((gulong)(chosen.interval * G_USEC_PER_SEC));
		sample = sample_take(sample, chosen.pid, error);
	}
	if (!sample)
		return false;

	if (as_json) {
		print_json(sample_as_json(sample, chosen.order));
	} else if (for_prometheus) {
		g_autofree char *text = sample_for_prometheus(sample);

		fputs(text, stdout);
	} else {
		print_table(sample);
	}
	sample_free(sample);
	return true;
}

static int top(char **operands)
{
	g_autoptr(GError) error = NULL;
	struct process_status process;
	int view;

	if (as_json && for_prometheus)
		return usage_error("choose one of --json and --prometheus");
	if (!(chosen.interval >= MIN_INTERVAL && chosen.interval <= MAX_INTERVAL))
		return usage_error("--interval must be from %g to %g seconds", MIN_INTERVAL,
				   MAX_INTERVAL);
	chosen.order.key = choose("sort", sort_word, sort_keys);
	view = choose("view", view_word, views);
	if (chosen.order.key < 0 || view < 0)
		return EXIT_TROUBLE;
	chosen.view = view;
	if (chosen.pid && !process_find(chosen.pid, &process)) {
		complain("there is no process %d", chosen.pid);
		return EXIT_TROUBLE;
	}

	once |= as_json || for_prometheus || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO);
	if (once ? print_once(&error) : show_on_screen(&chosen, &error))
		return 0;
	complain("%s", error->message);
	return EXIT_TROUBLE;
}

COMMAND(top, .summary = "show the live counters of QPs and CQs", .options = options, .run = top);
