/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The threads that are inside LTTng. A user's processes share its buffers, and a thread that
 * dies in the middle of an event blocks one for good: all later events on that CPU are lost,
 * and `lttng destroy` never ends. So exit() waits for them.
 */
#ifndef RDMA_TRACE_WRITERS_H
#define RDMA_TRACE_WRITERS_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* How many events this thread is in, as a signal handler may begin another. NULL at first. */
extern __thread unsigned int *writer_depth __attribute__((tls_model("initial-exec")));
extern bool writers_stopped;

/* Sets and returns writer_depth. */
unsigned int *writers_join(void);
void writers_after_fork_in_child(void);
/* Returns once no other thread is in an event, or after a second. */
void writers_stop(void);

#pragma GCC visibility pop

/* Returns whether the event may be written. writer_leave() follows either way. */
static inline bool writer_enter(void)
{
	unsigned int *depth = writer_depth ?: writers_join();

	__atomic_store_n(depth, *depth + 1, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return !__atomic_load_n(&writers_stopped, __ATOMIC_RELAXED);
}

static inline void writer_leave(void)
{
	__atomic_store_n(writer_depth, *writer_depth - 1, __ATOMIC_RELEASE);
}

/* For a signal handler, which may have interrupted an event. */
static inline bool writer_is_inside(void)
{
	return writer_depth && *writer_depth;
}

#endif
