/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which process a pid means. Pids are used again, and each container has its own. */
#ifndef RDMA_TRACE_MODEL_PIDS_H
#define RDMA_TRACE_MODEL_PIDS_H

#include "model.h"

struct pids *pids_new(void);
void pids_free(struct pids *pids);

/* The process that had this pid when and where the event was written. It is made if it is new. */
struct process *process_with_pid(struct model *model, const struct event *event, int32_t pid);
/* The same for an open_device or a live_device. known is the object with its id, or NULL. */
struct process *process_with_device(struct model *model, const struct event *event,
				    const struct object *known);

/* Whether it wrote this event, which has its pid. */
static inline bool process_is_behind(struct model *model, const struct process *process,
				     const struct event *event)
{
	/* Most traces have one process for each pid, and so need no look-up for each request. */
	if (!model->has_namesakes && event->source == process->source &&
	    event->writer == process->writer)
		return true;
	return process_with_pid(model, event, event->pid) == process;
}

/* Once all is read: gives each process its entry in the notes, its lifetime and its instance. */
void pids_finish(struct model *model);

#endif
