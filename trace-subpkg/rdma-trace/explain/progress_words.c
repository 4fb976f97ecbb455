// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "progress_words.h"

#include "model/jobs.h"
#include "model/progress.h"
#include "output/output.h"

#define JOBS_SHOWN 3

static bool is_explained(const struct inquiry *q, const struct dumped_job *job)
{
	for (guint i = 0; i < q->all->len; i++) {
		const struct finding *finding = q->all->pdata[i];
		const struct process *process = finding->process ?:
							finding->affected ?
							finding->affected->pdata[0] :
							NULL;

		if (finding_blames(finding) && process && process->job == job->job)
			return true;
	}
	return false;
}

static void print_next_step(const struct dumped_job *job)
{
	g_autofree char *missing = missing_ranks_in_words(job->job);
	unsigned int count = job->processes->len;

	if (missing)
		print_line(
			"The dump lacks %s, for which the others may wait. Dump all hosts into one "
			"folder, and give that to rdma-trace explain.",
			missing);
	else if (job->has_stuck_sends)
		print_line("Some sends do not finish, and the notes below say which.");
	else if (!job->waiting)
		print_line(
			"No rank is seen to wait for another. If they are in a long step, a later "
			"dump shows other stacks.");
	else if (job->waiting < count)
		print_line(
			"No one rank is seen to hold the others up: %u of the %u are not in a call "
			"that waits for a peer. If it is a long step, a later dump shows other stacks.",
			count - job->waiting, count);
	else if (!was_dumped_at_once(job))
		print_line(
			"All ranks wait, but they were not dumped at the same time. Dump all hosts "
			"again with a longer --pause.");
	else
		print_line(
			"All ranks wait, and none can be blamed. Dump again with a longer --pause; "
			"if it stays so, compare the arguments of the calls below, or record the job.");
}

static void print_job(const struct inquiry *q, const struct dumped_job *job)
{
	const char *name = job->job && q->model->jobs->len > 1 ? job->job->name : "";
	g_autofree char *who = *name ? g_strconcat("Job ", name, NULL) : g_strdup("The job");
	double seconds = (double)job->pause / SECOND;
	unsigned int count = job->processes->len;
	const char *noun = count == 1 ? "rank" : "ranks";

	if (job->progress == PROGRESS_MOVING)
		print_line("%s is moving: %u of %u dumped %s got work done in %.1f s.", who,
			   job->moving, count, noun, seconds);
	else if (job->progress == PROGRESS_STILL)
		print_line("%s stands still: no work completed in %.1f s, in %u dumped %s.", who,
			   seconds, count, noun);
	else
		print_line(
			"%s may stand still: no work was seen to complete in %.1f s, but not all "
			"queues of its %u dumped %s could be read.",
			who, seconds, count, noun);
	if (job->progress != PROGRESS_MOVING && !is_explained(q, job))
		print_next_step(job);
}

static void print_others(const struct dumped_job *others)
{
	double seconds = (double)others->pause / SECOND;
	unsigned int count = others->processes->len;

	if (others->progress == PROGRESS_MOVING)
		print_line("Work completed in %.1f s, in %u of %u process%s.", seconds,
			   others->moving, count, count == 1 ? "" : "es");
	else if (others->progress == PROGRESS_STILL)
		print_line("No work completed in %.1f s: %s idle, or %s.", seconds,
			   count == 1 ? "the process is" : "the processes are",
			   count == 1 ? "waits for a peer that should be dumped too" : "they hang");
	else
		print_line(
			"No work was seen to complete in %.1f s, but not all queues could be read.",
			seconds);
}

bool print_progress(const struct inquiry *q)
{
	const GPtrArray *jobs = q->model->dumped_jobs;
	unsigned int count = 0;
	bool may_hang = false, has_cores = false;

	/* Those that move come last. */
	for (guint i = 0; i < 2 * jobs->len; i++) {
		const struct dumped_job *job = jobs->pdata[i < jobs->len ? i : i - jobs->len];

		if ((job->progress == PROGRESS_MOVING) != (i >= jobs->len))
			continue;
		if (!job->pause) {
			if (!has_cores)
				print_line(
					"A core gives one look, so it does not show what was moving or waiting.");
			has_cores = true;
			continue;
		}
		if (!job->job && jobs->len == 1)
			print_others(job);
		else if (job->job && count++ < JOBS_SHOWN)
			print_job(q, job);
		may_hang |= job->job && job->progress != PROGRESS_MOVING;
	}
	if (count > JOBS_SHOWN)
		print_line("The dump has %u more jobs. Choose one with --job.", count - JOBS_SHOWN);
	return may_hang;
}
