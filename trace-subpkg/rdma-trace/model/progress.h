/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether the dumped processes got any work done between the looks. */
#ifndef RDMA_TRACE_MODEL_PROGRESS_H
#define RDMA_TRACE_MODEL_PROGRESS_H

#include "dumps.h"

/* In the order in which they speak for a whole dump. */
enum progress {
	PROGRESS_UNKNOWN,
	PROGRESS_MOVING,
	PROGRESS_STILL,
};

/* The dumped ranks of a job; or, with no job, all dumped processes that are in none. */
struct dumped_job {
	const struct job *job;
	GPtrArray *processes;
	enum progress progress;
	/* How many of them moved, and how many wait by their stacks. */
	unsigned int moving, waiting;
	bool has_stuck_sends, has_open_demands;
	/* The shortest pause. */
	int64_t pause;
};

/* Needs the jobs and the join. */
void progress_find(struct model *model);
void dumped_job_free(void *job);
/* Of all dumps together. A job that stands still counts, whatever else runs on its hosts. */
enum progress progress_of(const struct model *model);
/* By its stacks, it waits for other ranks. */
bool waits_in_call(const struct process *process);
bool has_all_ranks(const struct dumped_job *job);
/* Hosts are dumped one by one, and their ranks may have waited at different times. */
bool was_dumped_at_once(const struct dumped_job *job);

/* Neither it nor, if it is a rank, its job has moved. False if it was not dumped. */
static inline bool stands_still(const struct process *process)
{
	const struct dump *dump = process->dump;

	return dump && dump->job && !dump->moved &&
	       !(process->job && dump->job->progress == PROGRESS_MOVING);
}

#endif
