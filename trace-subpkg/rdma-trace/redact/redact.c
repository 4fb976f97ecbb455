// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace redact: a copy of some traces that is fit for a public bug report. */
#include <sys/stat.h>

#include "command.h"
#include "copy.h"
#include "message.h"
#include "ctf/read/read.h"
#include "system/disk.h"
#include "text.h"
#include "worker.h"

static char *output;

struct redaction {
	/* By the source. */
	GHashTable *copies;
	unsigned int folders;
	int error;
};

static char *next_folder(struct redaction *redaction)
{
	return g_strdup_printf("%s/trace-%u", output, ++redaction->folders);
}

static struct copy *copy_of(struct redaction *redaction, const struct source *source)
{
	struct copy *copy = g_hash_table_lookup(redaction->copies, source);

	if (!copy) {
		copy = copy_new(next_folder(redaction), source, &redaction->error);
		g_hash_table_insert(redaction->copies, (void *)source, copy);
	}
	return copy;
}

static void add_event(void *context, const struct event *event)
{
	copy_add(copy_of(context, event->source), event);
}

static void finish(struct redaction *redaction, const struct trace_totals *totals)
{
	g_autoptr(GPtrArray) boots = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < totals->hosts->len; i++)
		g_ptr_array_add(boots, g_uuid_string_random());
	for (guint i = 0; i < totals->sources->len; i++) {
		const struct source *source = totals->sources->pdata[i];

		/* One that lost all its events must still say so. */
		if (!g_hash_table_contains(redaction->copies, source) &&
		    !(source->host && source->incomplete && totals->events))
			continue;
		copy_finish(copy_of(redaction, source), boots->pdata[source->host->index]);
		g_hash_table_add(written, (void *)source->notes);
	}
	/* A program that found no device has only these. */
	for (guint i = 0; i < totals->notes->len; i++) {
		g_autofree char *folder = NULL;

		if (g_hash_table_contains(written, totals->notes->pdata[i]))
			continue;
		folder = next_folder(redaction);
		copy_notes(folder, totals->notes->pdata[i], &redaction->error);
	}
	if (totals->flawed && redaction->folders) {
		g_autofree char *folder = g_build_filename(output, "damage", NULL);

		copy_flaws(folder, totals, &redaction->error);
	}
}

static bool write_copies(char **paths, struct trace_totals *totals)
{
	g_autoptr(GHashTable) copies = g_hash_table_new_full(NULL, NULL, NULL, copy_free);
	struct redaction redaction = { copies };
	g_autoptr(GError) error = NULL;

	if (!read_traces(paths, &(struct trace_consumer){ add_event, &redaction }, totals,
			 &error) &&
	    (error->code != READ_ERROR_EMPTY || !totals->notes->len)) {
		complain("%s", error->message);
		return false;
	}
	finish(&redaction, totals);
	for (guint i = 0; i < totals->warnings->len; i++)
		complain("%s", (char *)totals->warnings->pdata[i]);
	if (redaction.error)
		complain("cannot write to %s: %s", output, g_strerror(redaction.error));
	else if (!redaction.folders)
		complain("no events of rdma-core could be read from %s", paths[0]);
	return redaction.folders && !redaction.error;
}

static int redact(char **paths)
{
	struct trace_totals totals = {};
	g_autofree char *operand = NULL;
	bool done;

	if (!paths[0] || !output)
		return usage_error("name the folder of a trace, and a new one with -o");
	if (mkdir(output, 0700)) {
		complain("cannot create %s: %s", output, g_strerror(errno));
		advise("Name a new folder with -o.");
		return EXIT_TROUBLE;
	}
	worker_remove_on_failure(output);
	done = write_copies(paths, &totals);
	operand = text_for_operand(output);
	if (done)
		complain("copied %" PRIu64 " events. Next: rdma-trace explain %s", totals.events,
			 operand);
	else
		folder_remove(output);
	trace_totals_clear(&totals);
	return done ? 0 : EXIT_TROUBLE;
}

static const GOptionEntry options[] = {
	{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the copy to this new folder",
	  "DIR" },
	{},
};

COMMAND(redact, .operands = "-o DIR DIR...",
	.summary = "copy a trace without its keys, addresses and names", .options = options,
	.run = redact);
