// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "progress.h"

#include "jobs.h"
#include "on_demand.h"
#include "threads.h"

void dumped_job_free(void *data)
{
	g_ptr_array_unref(AS(dumped_job, data)->processes);
	g_free(data);
}

bool waits_in_call(const struct process *process)
{
	const struct dump *dump = process->dump;

	return dump->lead && !dump_is_stopped(process) &&
	       (thread_waits(dump->lead) ||
		(dump->lead->activity == ACTIVITY_RESTING && dump->has_poller));
}

bool has_all_ranks(const struct dumped_job *job)
{
	g_autofree char *missing = job->job ? missing_ranks_in_words(job->job) : NULL;

	return job->job && job->job->size && !missing &&
	       job->processes->len == job->job->processes->len;
}

bool was_dumped_at_once(const struct dumped_job *job)
{
	int64_t last_begun = 0, first_ended = INT64_MAX;

	for (guint i = 0; i < job->processes->len; i++) {
		const struct event *look = AS(process, job->processes->pdata[i])->dump->event;
		int64_t ended = MAX(NUMBER(look, looked_ns), 0);

		last_begun = MAX(last_begun, ended - MAX(NUMBER(look, pause_ns), 0));
		first_ended = MIN(first_ended, ended);
	}
	return last_begun < first_ended;
}

static void join_job(struct model *model, GHashTable *jobs, struct process *process)
{
	struct dumped_job *job = g_hash_table_lookup(jobs, process->job);
	struct dump *dump = process->dump;

	if (!job) {
		job = g_new(struct dumped_job, 1);
		*job = (struct dumped_job){ process->job, g_ptr_array_new(), .pause = INT64_MAX };
		g_hash_table_insert(jobs, process->job, job);
		g_ptr_array_add(model->dumped_jobs, job);
	}
	threads_judge(model, dump);
	dump->job = job;
	dump->lacks_queues |= NUMBER(dump->event, changes) < 0 && dump->has_kernel_objects;
	g_ptr_array_add(job->processes, process);
	job->moving += dump->moved;
	job->waiting += waits_in_call(process);
	job->pause = MIN(job->pause, MAX(NUMBER(dump->event, pause_ns), 0));
}

static void note_unread(void *id, void *data, void *unused)
{
	const struct object *object = data;

	if ((object->kind == OBJECT_QP || object->kind == OBJECT_CQ) && object->process->dump &&
	    object->made && object->made->type->is_live &&
	    (!object->queues ||
	     (object->kind == OBJECT_CQ && NUMBER(object->queues, completions) < 0)))
		object->process->dump->lacks_queues = true;
}

static enum progress progress_of_job(struct dumped_job *job)
{
	unsigned int sharing = 0;
	bool is_known = true;

	for (guint i = 0; i < job->processes->len; i++) {
		const struct dump *dump = AS(process, job->processes->pdata[i])->dump;

		sharing += dump->uses_messaging && NUMBER(dump->event, shared_memory_changed) > 0;
		is_known &= !dump->lacks_queues && NUMBER(dump->event, changes) >= 0;
	}
	/* A rank may also compute in shared memory, so that counts only while none waits. */
	if (job->job && !job->moving && !job->waiting && !job->has_stuck_sends &&
	    !job->has_open_demands)
		job->moving = sharing;
	if (job->moving)
		return PROGRESS_MOVING;
	return is_known ? PROGRESS_STILL : PROGRESS_UNKNOWN;
}

void progress_find(struct model *model)
{
	g_autoptr(GHashTable) jobs = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < model->processes->len; i++) {
		struct process *process = model->processes->pdata[i];

		if (process->dump && process->dump->event)
			join_job(model, jobs, process);
	}
	if (!model->dumped_jobs->len)
		return;
	g_hash_table_foreach(model->objects, note_unread, NULL);
	for (guint i = 0; i < model->qps->len; i++) {
		const struct connection *c = AS(qp, model->qps->pdata[i])->connection;
		struct dumped_job *job = owner_of(c)->dump ? owner_of(c)->dump->job : NULL;

		if (!job)
			continue;
		job->has_stuck_sends |= stuck_sends(c) != NULL;
		job->has_open_demands |= has_open_demand(c);
	}
	for (guint i = 0; i < model->dumped_jobs->len; i++) {
		struct dumped_job *job = model->dumped_jobs->pdata[i];

		g_ptr_array_sort(job->processes, by_rank);
		job->progress = progress_of_job(job);
	}
}

enum progress progress_of(const struct model *model)
{
	enum progress of_jobs = PROGRESS_UNKNOWN, of_others = PROGRESS_UNKNOWN;
	bool has_jobs = false;

	for (guint i = 0; i < model->dumped_jobs->len; i++) {
		const struct dumped_job *job = model->dumped_jobs->pdata[i];

		has_jobs |= job->job != NULL;
		if (job->job)
			of_jobs = MAX(of_jobs, job->progress);
		else
			of_others = job->progress;
	}
	return has_jobs ? of_jobs : of_others;
}
