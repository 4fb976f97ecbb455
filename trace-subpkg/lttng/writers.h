/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The threads that are inside LTTng. A user's processes share its buffers, and a thread that
 * dies in the middle of an event blocks one for good: all later events on that CPU are lost,
 * and `lttng destroy` never ends. So exit() waits for them.
 */
#ifndef RDMA_TRACE_WRITERS_H
#define RDMA_TRACE_WRITERS_H

#include <stdbool.h>

struct writer {
	/* How many events the thread is in. A signal handler may begin another. */
	unsigned int depth;
	/* The thread's errno, which would otherwise take a call to find. */
	int *error;
};

#pragma GCC visibility push(hidden)

/* NULL until writers_join(), which sets and returns it. */
extern __thread struct writer *this_writer __attribute__((tls_model("initial-exec")));
extern bool writers_stopped;

struct writer *writers_join(void);
void writers_after_fork_in_child(void);
/* The module's DT_FINI, which runs even when its list of destructors is skipped. */
void writers_fini(void);

#pragma GCC visibility pop

/* Returns whether the event may be written. writer_leave() follows either way. */
static inline bool writer_enter(struct writer *writer)
{
	__atomic_store_n(&writer->depth, writer->depth + 1, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return !__atomic_load_n(&writers_stopped, __ATOMIC_RELAXED);
}

static inline void writer_leave(struct writer *writer)
{
	__atomic_store_n(&writer->depth, writer->depth - 1, __ATOMIC_RELEASE);
}

#endif
