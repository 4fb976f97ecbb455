// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Stands in for the descriptor tracker of liblttng-ust-common. When this module
 * is what brings LTTng into the process, it comes first in the search for these
 * four symbols. A host's own LTTng never calls them, and is left as it is.
 */
#include <pthread.h>

#include "descriptors.h"
#include "destructors.h"
#include "threads.h"

void lttng_ust_lock_fd_tracker(void);
void lttng_ust_unlock_fd_tracker(void);
int lttng_ust_add_fd_to_tracker(int fd);
void lttng_ust_delete_fd_from_tracker(int fd);

/* The first call comes from LTTng's constructor, before it starts its threads. */
static void adopt_lttng(void)
{
	skip_destructors(true);
	threads_prepare();
}

void lttng_ust_lock_fd_tracker(void)
{
	static pthread_once_t adopted = PTHREAD_ONCE_INIT;

	pthread_once(&adopted, adopt_lttng);
	threads_discount_caller();
	descriptors_lock();
}

void lttng_ust_unlock_fd_tracker(void)
{
	descriptors_unlock();
}

int lttng_ust_add_fd_to_tracker(int fd)
{
	return descriptors_add(fd);
}

void lttng_ust_delete_fd_from_tracker(int fd)
{
	descriptors_remove(fd);
}
