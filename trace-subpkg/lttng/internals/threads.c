// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A process whose main() calls pthread_exit() ends with its last thread, and
 * LTTng's threads never end. glibc calls exit(0) when its count of threads
 * reaches zero, and exports that count for debuggers, so LTTng's threads take
 * themselves out of it. Where there is no such count, nothing is done.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "threads.h"

#define SUFFIX "-ust"

static unsigned int *living;
static pthread_key_t discounted;
static pthread_t loader;

/* glibc is about to count this thread out itself. */
static void count_again(void *unused)
{
	__atomic_add_fetch(living, 1, __ATOMIC_SEQ_CST);
}

void threads_prepare(void)
{
	loader = pthread_self();
	if (!pthread_key_create(&discounted, count_again))
		living = dlvsym(RTLD_DEFAULT, "__nptl_nthreads", "GLIBC_PRIVATE");
}

/* A mistake here would end the host early, so all three signs must be there. */
static bool is_lttng_thread(void)
{
	char name[16] = "";
	sigset_t blocked;
	size_t length;

	prctl(PR_GET_NAME, name);
	length = strlen(name);
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	return !pthread_equal(pthread_self(), loader) && sigismember(&blocked, SIGSEGV) &&
	       length >= strlen(SUFFIX) && !strcmp(name + length - strlen(SUFFIX), SUFFIX);
}

void threads_discount_caller(void)
{
	if (!living || pthread_getspecific(discounted) || !is_lttng_thread() ||
	    pthread_setspecific(discounted, &discounted))
		return;
	/* The host's last thread may have gone before this one began. */
	if (!__atomic_sub_fetch(living, 1, __ATOMIC_SEQ_CST))
		exit(0);
}
