/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How a process ended, and whether it was stopped, from its recorder's notes. */
#ifndef RDMA_TRACE_MODEL_LIFETIME_H
#define RDMA_TRACE_MODEL_LIFETIME_H

#include "ctf/notes.h"
#include "model.h"

/* The recorder looks at its processes this often. */
#define LIFETIME_DELAY (200 * MILLISECOND)

/* A time in the notes, by the host's clock; or 0. */
int64_t noted_time(const struct host *host, uint64_t ns);
/* Fills in process->lifetime from process->noted, which is an entry of these notes. */
void lifetime_read(struct process *process, const struct notes *notes);

/* Its end, or else its recording's. */
static inline int64_t last_alive(const struct process *process)
{
	return process->lifetime.ended ?: process->source->end;
}

/* For how long before that it posted nothing, and polled no completion. */
static inline int64_t final_silence(const struct process *process)
{
	return last_alive(process) - (process->last_traffic ?: process->last_seen);
}

/* How long its last stop was, or 0. */
static inline int64_t time_stopped(const struct process *process)
{
	const struct lifetime *lifetime = &process->lifetime;

	return lifetime->stopped ? (lifetime->resumed ?: last_alive(process)) - lifetime->stopped :
				   0;
}

#endif
