// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace export: a timeline in Chrome's JSON trace format, which Perfetto opens. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "message.h"
#include "model/load.h"
#include "ctf/read/progress.h"
#include "tracks.h"
#include "worker.h"

diagnose_fn *export_diagnose;

static char *output_path, *ranks, *begin_text, *end_text;
static gboolean full;

/* Like the trace, it is for its owner alone, and it replaces nothing. */
static FILE *open_output(void)
{
	int fd;

	if (!output_path || !strcmp(output_path, "-"))
		return stdout;
	fd = open(output_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		complain("cannot create %s: %s", output_path, g_strerror(errno));
	else
		worker_remove_on_failure(output_path);
	return fd < 0 ? NULL : fdopen(fd, "w");
}

static bool close_output(FILE *out, bool done)
{
	bool failed;

	if (out == stdout)
		return done;
	failed = ferror(out);
	if ((fclose(out) || failed) && done) {
		complain("cannot write %s: %s", output_path, g_strerror(errno));
		done = false;
	}
	if (!done)
		unlink(output_path);
	return done;
}

static bool has_chosen_rank(const struct model *model, const struct cut *cut)
{
	for (guint i = 0; i < model->processes->len; i++)
		if (cut_has(cut, model->processes->pdata[i]))
			return true;
	complain("no traced process has rank %s", ranks);
	return false;
}

static void draw_steps(struct document *document, struct spool *spool)
{
	struct counters *counters = counters_new(document);
	struct slices *slices = slices_new(document, full);
	struct progress progress;
	struct step step;

	progress_begin(&progress, spool->steps);
	while (spool_next(spool, &step))
		slices_preview(slices, &step);
	spool_rewind(spool);
	while (spool_next(spool, &step)) {
		progress_step(&progress);
		if (!cut_has(document->cut, step_process(&step)))
			continue;
		counters_add(counters, &step);
		slices_add(slices, &step);
	}
	progress_end(&progress);
	if (!slices_finish(slices))
		complain(
			"the trace has no work requests of rdma_core_verbs%s, so the timeline is empty",
			ranks || begin_text || end_text ? " in that part" : "");
	counters_finish(counters);
}

static bool draw(FILE *out, struct model *model, const struct trace_totals *totals,
		 const struct cut *cut, struct spool *spool)
{
	struct document document;

	spool_rewind(spool);
	if ((ranks && !has_chosen_rank(model, cut)) || !spool_is_sound(spool))
		return false;
	if (totals->lost_events || totals->lost_packets)
		complain("events were lost, so the timeline is incomplete");
	for (guint i = 0; i < totals->warnings->len; i++)
		complain("%s", (char *)totals->warnings->pdata[i]);
	document_begin(&document, out, totals, model, cut);
	draw_steps(&document, spool);
	export_diagnose(model, marks_draw, &document);
	document_end(&document);
	return spool_is_sound(spool);
}

static bool export_to(FILE *out, char **paths, const struct cut *cut)
{
	static char buffer[1 << 16];
	struct trace_totals totals = {};
	struct model *model;
	struct spool spool;
	bool done;

	if (!spool_open(&spool))
		return false;
	setvbuf(out, buffer, _IOFBF, sizeof(buffer));
	model = model_new();
	model->watcher = spool_watcher(&spool);
	done = load_traces(paths, model, &totals, NULL) && draw(out, model, &totals, cut, &spool);
	model_free(model);
	spool_close(&spool);
	trace_totals_clear(&totals);
	return done;
}

static int export(char **paths)
{
	struct cut cut = {};
	FILE *out;
	bool done;

	if (paths[0] && !output_path && isatty(STDOUT_FILENO))
		return usage_error("give -o FILE, or redirect the output");
	out = cut_parse(&cut, ranks, begin_text, end_text) ? open_output() : NULL;
	done = out && close_output(out, export_to(out, paths, &cut));
	cut_clear(&cut);
	return done ? 0 : EXIT_TROUBLE;
}

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
	  "Write to this new file, not standard output", "FILE" },
	{ "rank", 0, 0, G_OPTION_ARG_FILENAME, &ranks, "Only these ranks, such as 0-7,12",
	  "RANKS" },
	{ "begin", 0, 0, G_OPTION_ARG_FILENAME, &begin_text, "Leave out what ended before this",
	  "SECONDS" },
	{ "end", 0, 0, G_OPTION_ARG_FILENAME, &end_text, "Leave out what was posted after this",
	  "SECONDS" },
	{ "full", 0, 0, G_OPTION_ARG_NONE, &full, "In a job too, draw the receives", NULL },
	{},
};

COMMAND(export, .operands = "DIR...", .summary = "write a timeline for Perfetto",
	.options = options, .run = export);
