/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Once a process has a second thread, fork() takes malloc's locks. A signal
 * handler that forks then deadlocks if it interrupted malloc. So signals wait
 * while a verb may allocate where, without tracing, that could not happen: at a
 * thread's first batch, and in any verb once a back end has started threads.
 */
#ifndef RDMA_TRACE_SIGNALS_H
#define RDMA_TRACE_SIGNALS_H

#include <stdbool.h>

#include <libibverbs/trace_abi.h>

RDMA_TRACE_HIDDEN extern bool tracing_has_threads;

/* These nest, and keep errno. A hold that is not needed costs no system call. */
void signals_hold(bool needed);
void signals_release(const char *unused);

/* Ends the latest hold at the end of the block. */
#define RELEASE_SIGNALS_LATER \
	char signals_held __attribute__((cleanup(signals_release), unused)) = 0
#define HOLD_SIGNALS_IF(needed) \
	signals_hold(needed);   \
	RELEASE_SIGNALS_LATER

static inline bool verbs_hold_signals(void)
{
	return __atomic_load_n(&tracing_has_threads, __ATOMIC_RELAXED);
}

/* For a control verb. One that may wait for ever must stay open to signals. */
#define HOLD_SIGNALS_UNLESS(exempt) HOLD_SIGNALS_IF(verbs_hold_signals() && !(exempt))
#define HOLD_SIGNALS HOLD_SIGNALS_UNLESS(false)

#endif
