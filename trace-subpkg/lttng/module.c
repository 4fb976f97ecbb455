// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The LTTng module's entry: its events, state dumps and forks. */
#include <lttng/tracepoint.h>
#include <lttng/urcu/urcu-ust.h>

#include <libibverbs/trace_catalogue.h>

#include "internals.h"
#include "loaded.h"
#include "module.h"
#include "writers.h"

#define RDMA_ENUM(...)
#define RDMA_RECORD(...)

#define RDMA_SITE(provider, event, ...) \
	extern const struct backend_event provider##_##event##_entry;
#include <trace-subpkg/events/all.h>
#undef RDMA_SITE

#define RDMA_SITE(provider, event, ...) &provider##_##event##_entry,
static const struct backend_event *const events[] = {
#include <trace-subpkg/events/all.h>
	NULL
};

static void (*dump_objects)(void);

/* liblttng-ust-fork.so, or the host itself, registers each child. */
static bool lttng_follows_forks;

static void on_statedump_end(void *data, void *session)
{
	dump_objects();
}

static void start(void (*dump)(void))
{
	lttng_follows_forks = host_calls("lttng_ust_before_fork");
	internals_start();

	/*
	 * LTTng has no hook for an application's state dump, so we listen to
	 * the end of its own. It refuses the probe if the signature changes.
	 */
	dump_objects = dump;
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "end",
					       (void (*)(void))on_statedump_end, NULL,
					       "struct lttng_ust_session *, session");
}

/*
 * Without these, the child would wait for readers that it did not inherit. But
 * their holder may be waiting for a write that a forking signal handler interrupted.
 */
static bool takes_locks(void)
{
	return !lttng_follows_forks && !(this_writer && this_writer->depth);
}

static void before_fork(void)
{
	if (takes_locks())
		lttng_ust_urcu_before_fork();
}

static void after_fork_in_parent(void)
{
	if (takes_locks())
		lttng_ust_urcu_after_fork_parent();
}

static bool after_fork_in_child(void)
{
	const struct backend_event *const *event;

	writers_after_fork_in_child();
	if (lttng_follows_forks)
		return true;

	if (takes_locks())
		lttng_ust_urcu_after_fork_child();
	internals_after_fork_in_child();
	/* It would record under its parent's pid, and never hear of a stop. */
	for (event = events; *event; event++)
		*(*event)->recording = 0;
	return false;
}

const struct backend rdma_core_trace_module = {
	.version = MODULE_VERSION,
	.events = events,
	.start = start,
	.before_fork = before_fork,
	.after_fork_in_parent = after_fork_in_parent,
	.after_fork_in_child = after_fork_in_child,
};
