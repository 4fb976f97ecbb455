// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The library's entry: the handshake, and acting on the mode. */
#include <errno.h>
#include <pthread.h>

#include <libibverbs/trace_complain.h>
#include <trace-subpkg/abi/note.h>

#include "attach.h"
#include "check/check.h"
#include "counters/slots.h"
#include "kept.h"
#include "library.h"
#include "objects.h"

/* As long as LTTng itself waits for a daemon that has stopped. */
#define FORK_PATIENCE_MS 3000

static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static bool survives_forks;
/* Threads that are at work in the dynamic linker. Guarded by the objects' lock. */
static int linking;
/* How many times this thread is among them. A signal handler must not wait for its own. */
static __thread int linking_here __attribute__((tls_model("initial-exec")));

static void count_linking(int change)
{
	objects_lock();
	linking += change;
	linking_here += change;
	objects_unlock();
}

/*
 * A child would inherit their half-loaded LTTng and the dynamic linker's lock,
 * and hang in exit() or dlopen(). The wait is bounded, because they may need a
 * lock that the forking thread holds.
 */
static void lock_once_linked(void)
{
	bool may_wait = !objects_locked_here();
	int saved_errno = errno;
	int cancel_state, waited;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	objects_before_fork();
	for (waited = 0; linking > linking_here && may_wait && waited < FORK_PATIENCE_MS;
	     waited++) {
		objects_after_fork();
		usleep(1000);
		objects_before_fork();
	}
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
}

/* In this order, because a state dump enters LTTng with the objects locked. */
static void before_fork(void)
{
	lock_once_linked();
	lttng_before_fork();
}

static void after_fork_in_parent(void)
{
	lttng_after_fork_in_parent();
	objects_after_fork();
}

static void after_fork_in_child(void)
{
	int saved_errno = errno;

	linking = linking_here;
	lttng_after_fork_in_child();
	attachment_after_fork();
	ring_after_fork();
	check_after_fork();
	kept_forget();
	live.forked_by = getppid();
	objects_reseed();
	slots_forget();
	objects_after_fork();
	errno = saved_errno;
}

static void prepare(void)
{
	objects_reseed();
	live.layout = live_layout();
	gethostname(live.host, sizeof(live.host) - 1);
	recorder_prepare();
	if (recorder_has_ring())
		check_prepare();
	routing_prepare();
	survives_forks = !pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool wants_lttng(unsigned int mode)
{
	if (mode != RDMA_TRACE_AUTO)
		return mode & RDMA_TRACE_LTTNG;
	return !recorder_has_ring() && !attachment_has_ring() && lttng_session_wants_events();
}

static void connect_shims(unsigned int mode)
{
	const struct backend *lttng =
		wants_lttng(mode) ? lttng_load(mode != RDMA_TRACE_AUTO) : NULL;

	if (recorder_has_ring())
		ring_join();
	objects_lock();
	if (mode & RDMA_TRACE_COUNTERS)
		slots_set_mode(SLOTS_SHARED);
	objects_unlock();
	attachment_offer(mode, lttng);
	routing_start(mode, lttng);
}

static void start(unsigned int mode)
{
	static int complained;

	pthread_once(&prepared, prepare);
	if (survives_forks) {
		count_linking(1);
		connect_shims(mode);
		count_linking(-1);
	} else if ((mode != RDMA_TRACE_AUTO || recorder_has_ring()) &&
		   !__atomic_exchange_n(&complained, 1, __ATOMIC_RELAXED)) {
		rdma_trace_complain("not tracing: out of memory");
	}
}

__attribute__((visibility("default"))) const struct rdma_trace_api *
rdma_core_trace_handshake(uint32_t abi, const struct rdma_trace_shim *shim)
{
	static const struct rdma_trace_api api = { .abi = RDMA_TRACE_ABI, .start = start };

	return abi == RDMA_TRACE_ABI && shim_is_served(shim) ? &api : NULL;
}
