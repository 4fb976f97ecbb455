// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Stands in for the descriptor tracker of liblttng-ust-common. When this module
 * is what brings LTTng into the process, it comes first in the search for these
 * four symbols. A host's own LTTng never calls them, and is left as it is. The
 * calls of an LTTng that was not tested are passed on to its own tracker.
 */
#include <dlfcn.h>
#include <pthread.h>

#include "../internals.h"
#include "descriptors.h"
#include "destructors.h"
#include "threads.h"

void lttng_ust_lock_fd_tracker(void);
void lttng_ust_unlock_fd_tracker(void);
int lttng_ust_add_fd_to_tracker(int fd);
void lttng_ust_delete_fd_from_tracker(int fd);

static struct tracker {
	void (*lock)(void);
	void (*unlock)(void);
	int (*add)(int fd);
	void (*remove)(int fd);
} tracker;

static bool is_tested(void)
{
	const char *why;

	return internals_find_release(&why);
}

static void lock_ours(void)
{
	threads_discount_caller();
	descriptors_lock();
}

/* The first call comes from LTTng's constructor, before it starts its threads. */
static void choose_tracker(void)
{
	if (!is_tested()) {
		tracker.lock = dlsym(RTLD_NEXT, "lttng_ust_lock_fd_tracker");
		tracker.unlock = dlsym(RTLD_NEXT, "lttng_ust_unlock_fd_tracker");
		tracker.add = dlsym(RTLD_NEXT, "lttng_ust_add_fd_to_tracker");
		tracker.remove = dlsym(RTLD_NEXT, "lttng_ust_delete_fd_from_tracker");
		return;
	}
	tracker = (struct tracker){ lock_ours, descriptors_unlock, descriptors_add,
				    descriptors_remove };
	skip_destructors(true);
	threads_prepare();
}

void lttng_ust_lock_fd_tracker(void)
{
	static pthread_once_t chosen = PTHREAD_ONCE_INIT;

	pthread_once(&chosen, choose_tracker);
	tracker.lock();
}

void lttng_ust_unlock_fd_tracker(void)
{
	tracker.unlock();
}

int lttng_ust_add_fd_to_tracker(int fd)
{
	return tracker.add(fd);
}

void lttng_ust_delete_fd_from_tracker(int fd)
{
	tracker.remove(fd);
}

void internals_start(void)
{
	/* No tracker was chosen if the LTTng is the host's own. */
	if (!tracker.lock && is_tested())
		skip_destructors(false);
}

void internals_after_fork_in_child(void)
{
	descriptors_close_in_child();
}
