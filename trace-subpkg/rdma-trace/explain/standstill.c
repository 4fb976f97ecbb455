// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells a hang from a rest, for dump --when-stalled. */
#include "explain.h"
#include "model/load.h"
#include "triggers.h"

static bool is_involved(const struct finding *finding, const struct process *process)
{
	const struct process *other = finding->process		?:
					      finding->affected ? finding->affected->pdata[0] :
								  NULL;

	return finding_blames(finding) &&
	       (other == process || (other && process->job && other->job == process->job) ||
		(finding->affected && g_ptr_array_find(finding->affected, process, NULL)));
}

static enum standstill standstill_of(const struct inquiry *q, const struct process *process)
{
	const struct dumped_job *job = process->dump->job;

	if (!stands_still(process))
		return STANDSTILL_NONE;
	for (guint i = 0; i < q->all->len; i++)
		if (is_involved(q->all->pdata[i], process))
			return STANDSTILL_WAITS;
	/* A server polls too, so only a rank's stack shows a wait. */
	return (process->job ? job->waiting || job->has_stuck_sends || job->has_open_demands :
			       has_unfinished_sends(q, process)) ?
		       STANDSTILL_WAITS :
		       STANDSTILL_IDLE;
}

enum standstill explain_standstill(char *folder, int32_t pid)
{
	enum standstill standstill = STANDSTILL_WAITS;
	struct model *model = model_new();
	struct trace_totals totals = {};

	if (load_traces((char *[]){ folder, NULL }, model, &totals, NULL)) {
		struct inquiry *q = inquire(model, totals.notes);

		standstill = STANDSTILL_IDLE;
		for (guint i = 0; i < model->processes->len; i++) {
			const struct process *process = model->processes->pdata[i];

			if (process->pid == pid && process->dump && process->dump->job)
				standstill = standstill_of(q, process);
		}
		inquiry_free(q);
	}
	model_free(model);
	trace_totals_clear(&totals);
	return standstill;
}
