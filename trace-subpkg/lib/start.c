// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The library's entry: the handshake, and acting on the mode. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "counters/slots.h"
#include "library.h"
#include "objects.h"

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static bool survives_forks;
/* Guarded by the objects' lock. */
static bool walks_held;

/* In this order, because a state dump enters LTTng with the objects locked. */
static void before_fork(void)
{
	bool held = bind_before_fork();

	objects_lock();
	walks_held = held;
	lttng_before_fork();
}

static void after_fork_in_parent(void)
{
	lttng_after_fork_in_parent();
	bind_after_fork(walks_held, false);
	objects_unlock();
}

static void after_fork_in_child(void)
{
	int saved_errno = errno;

	lttng_after_fork_in_child();
	objects_reseed();
	slots_forget();
	bind_after_fork(walks_held, true);
	objects_unlock();
	errno = saved_errno;
}

static void prepare(void)
{
	objects_reseed();
	survives_forks = !pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void start(unsigned int mode)
{
	const struct module *module = NULL;
	bool automatic = mode == RDMA_TRACE_AUTO;

	if (automatic && !lttng_daemon_is_running())
		return;

	pthread_once(&prepared, prepare);
	if (!survives_forks)
		return;

	if (automatic || (mode & RDMA_TRACE_LTTNG))
		module = lttng_load(!automatic);
	if (!module && !(mode & (RDMA_TRACE_USDT | RDMA_TRACE_COUNTERS)))
		return;

	if (mode & RDMA_TRACE_COUNTERS)
		slots_enable();
	verbs_bind(mode, module);
	/* Each time, because the host may have loaded another library since. */
	bind_shims(&verbs_hooks, module);
}

__attribute__((visibility("default"))) const struct rdma_trace_api *
rdma_core_trace_handshake(uint32_t abi, const char *upstream)
{
	static const struct rdma_trace_api api = { .abi = RDMA_TRACE_ABI, .start = start };

	if (abi != RDMA_TRACE_ABI || strcmp(upstream, RDMA_TRACE_UPSTREAM) != 0)
		return NULL;
	return &api;
}
