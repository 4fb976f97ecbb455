/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the threads of a dumped process do, by their stacks. */
#ifndef RDMA_TRACE_MODEL_THREADS_H
#define RDMA_TRACE_MODEL_THREADS_H

#include "frames.h"

enum activity {
	/* In a call that blocks until other ranks act; or mostly in one that looks for their messages. */
	ACTIVITY_BLOCKED,
	ACTIVITY_POLLING,
	ACTIVITY_RUNNING,
	ACTIVITY_IO,
	ACTIVITY_LOCKED,
	ACTIVITY_ASLEEP,
	/* It waits for another thread, or for a descriptor. */
	ACTIVITY_RESTING,
	ACTIVITY_IN_KERNEL,
	ACTIVITY_STOPPED,
	/* A core does not show whether it ran. */
	ACTIVITY_ENDED,
};

struct dumped_thread {
	int32_t id;
	/* Its rdma_core_dump:thread, or NULL; and its rdma_core_dump:thread_stack events. */
	const struct event *event;
	GPtrArray *stacks;

	/* threads_judge() fills in the rest. */
	enum activity activity;
	/* Where it is, in the program's terms; and all that its samples there share. NULL with no stack. */
	const struct frame *place, *frames;
	/* A library's own thread, or one that rests until it is given work. */
	bool is_idle;
	/* Every sample shows the same blocking call, and no data of its callers has changed. */
	bool is_stuck;
	/* It has returned from a blocking call. */
	bool has_advanced;
};

void threads_feed(struct dump *dump, const struct event *event);
void thread_free(void *thread);
/* Also fills in the dump's members that come from stacks. */
void threads_judge(struct model *model, struct dump *dump);

static inline bool thread_waits(const struct dumped_thread *thread)
{
	return thread->activity <= ACTIVITY_POLLING;
}

#endif
