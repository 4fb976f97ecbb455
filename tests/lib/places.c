// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A program whose threads are at known lines:
 * places lock|spin|clock|write|sleep|deep|calls [HELPERS].
 * Tests build it with several compilers and flags, and find the lines by their comments.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* It keeps calls from becoming jumps. */
static volatile unsigned int turns;

static void *help(void *unused)
{
	poll(NULL, 0, -1);
	turns++;
	return NULL;
}

static inline __attribute__((always_inline)) void load_batch(void)
{
	pthread_mutex_lock(&lock); /* locked */
	turns++;
}

static KEPT void save(void)
{
	static char bytes[1 << 20];
	int ends[2];

	if (!pipe(ends) && write(ends[1], bytes, sizeof(bytes)) > 0) /* writing */
		turns++;
}

/* Its frames reach far beyond the part of a stack that is copied. */
static KEPT void descend(int depth)
{
	volatile char room[8192];

	room[0] = 1;
	if (depth)
		descend(depth - 1);
	while (room[0])
		turns++;
}

static KEPT void step(const char *how)
{
	struct timespec now;

	if (!strcmp(how, "lock"))
		load_batch(); /* loading */
	if (!strcmp(how, "write"))
		save();
	if (!strcmp(how, "deep"))
		descend(20);
	while (!strcmp(how, "sleep"))
		sleep(1000); /* sleeping */
	while (!strcmp(how, "clock"))
		clock_gettime(CLOCK_MONOTONIC, &now);
	while (!strcmp(how, "calls"))
		for (int i = 0; i < 1000; i++)
			turns += (unsigned int)pthread_getconcurrency();
	while (++turns | 1)
		;
}

int main(int argc, char **argv)
{
	pthread_t helper;

	for (long i = argc > 2 ? strtol(argv[2], NULL, 10) : 0; i > 0; i--)
		pthread_create(&helper, NULL, help, NULL);
	pthread_mutex_lock(&lock);
	puts("ready");
	fflush(stdout);
	step(argv[1]); /* stepping */
	return (int)turns;
}
