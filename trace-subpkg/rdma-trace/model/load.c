// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "command.h"
#include "jobs.h"
#include "load.h"
#include "message.h"

static void complain_of_no_events(char **paths, const struct trace_totals *totals)
{
	for (guint i = 0; i < totals->warnings->len; i++)
		complain("%s", (char *)totals->warnings->pdata[i]);
	complain("no events of rdma-core could be read from %s",
		 paths[1] ? "these folders" : paths[0]);
	advise("Record with `rdma-trace record -- COMMAND`; if that gives none, run `rdma-trace doctor`.");
}

static void warn_of_missing_ranks(const struct model *model, struct trace_totals *totals)
{
	for (guint i = 0; i < model->jobs->len; i++) {
		const struct job *job = model->jobs->pdata[i];
		g_autofree char *missing = missing_ranks_in_words(job);
		g_autofree char *attempt = model->has_restarts ?
						   g_strdup_printf(" in attempt %d", job->attempt) :
						   NULL;

		if (!missing)
			continue;
		totals_warn(totals, "%s of %s%s left no trace here%s", missing,
			    *job->name ? "job " : "the job", job->name, attempt ?: "");
		/* A job's summary shows only the first few. */
		g_ptr_array_insert(
			totals->warnings, 0,
			g_ptr_array_steal_index(totals->warnings, totals->warnings->len - 1));
	}
}

bool load_traces(char **paths, struct model *model, struct trace_totals *totals,
		 bool (*notes_suffice)(const GPtrArray *notes))
{
	g_autoptr(GError) error = NULL;

	if (!paths[0]) {
		usage_error("name the folder of a trace");
		return false;
	}
	read_traces(paths, &(struct trace_consumer){ model_feed, model }, totals, &error);
	model->recordings = totals->notes;
	model_finish(model);
	if ((!error || error->code == READ_ERROR_EMPTY) && !totals->events && notes_suffice &&
	    notes_suffice(totals->notes))
		return true;
	if (error) {
		complain("%s", error->message);
		return false;
	}
	if (!totals->events) {
		complain_of_no_events(paths, totals);
		return false;
	}
	warn_of_missing_ranks(model, totals);
	if (model->forgotten)
		g_ptr_array_add(totals->warnings,
				g_strdup_printf("%" PRIu64
						" requests were not followed to their end, because "
						"too many were pending at once",
						model->forgotten));
	return true;
}
