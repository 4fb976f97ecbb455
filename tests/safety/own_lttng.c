// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Preloaded, it gives a host LTTng of its own, and with FOLLOW_FORKS its own fork handling. */
#include <pthread.h>

#include <lttng/tracef.h>
#include <lttng/ust-fork.h>

#ifdef FOLLOW_FORKS
static sigset_t mask;

static void before(void)
{
	lttng_ust_before_fork(&mask);
}

static void in_parent(void)
{
	lttng_ust_after_fork_parent(&mask);
}

static void in_child(void)
{
	lttng_ust_after_fork_child(&mask);
}

static void __attribute__((constructor)) follow_forks(void)
{
	pthread_atfork(before, in_parent, in_child);
}
#endif

static void __attribute__((destructor)) say_goodbye(void)
{
	lttng_ust_tracef("goodbye");
}
