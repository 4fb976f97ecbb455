// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A busy program that fails if it can tell that it was dumped. Each thread computes for long
 * enough to be stopped, and then blocks in one kind of call. It ends with its standard input,
 * and prints how often its one spinning thread was stopped, and for how long.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND INT64_C(1000000)
#define MOST_STOPS 100000

static bool is_over;
static int64_t stops[MOST_STOPS];
static size_t stop_count;
static unsigned long signals_sent, signals_got;

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

/* Returns false at the end. */
static bool compute(void)
{
	int64_t until = now() + 30 * MILLISECOND + now() % (20 * MILLISECOND);

	while (now() < until)
		;
	return !__atomic_load_n(&is_over, __ATOMIC_RELAXED);
}

/* Linux does not restart these two by itself. */
static void *block(void *unused)
{
	const struct timespec moment = { 0, MILLISECOND };
	int set = epoll_create1(0);
	struct epoll_event event;
	sigset_t none;

	sigemptyset(&none);
	while (compute()) {
		if (epoll_wait(set, &event, 1, 1))
			err(1, "epoll_wait");
		compute();
		if (sigtimedwait(&none, NULL, &moment) >= 0 || errno != EAGAIN)
			err(1, "sigtimedwait");
		compute();
		if (nanosleep(&moment, NULL))
			err(1, "nanosleep");
	}
	return NULL;
}

static void count_signal(int number)
{
	signals_got++;
}

static long times_blocked(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* It never blocks, so it has been stopped whenever the kernel says that it did. */
static void *spin(void *unused)
{
	long blocked = times_blocked();
	int64_t before = now(), last = before;

	while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED)) {
		long again;

		signals_sent += !raise(SIGUSR1);
		again = times_blocked();
		if (again != blocked && stop_count < MOST_STOPS)
			stops[stop_count++] = now() - before;
		blocked = again;
		before = last;
		last = now();
	}
	return NULL;
}

static int shortest_first(const void *left, const void *right)
{
	return (*(const int64_t *)left > *(const int64_t *)right) -
	       (*(const int64_t *)left < *(const int64_t *)right);
}

int main(void)
{
	pthread_t blocker, spinner;

	signal(SIGUSR1, count_signal);
	if (pthread_create(&blocker, NULL, block, NULL) ||
	    pthread_create(&spinner, NULL, spin, NULL))
		errx(1, "no thread");
	puts("working");
	fflush(stdout);
	while (getchar() != EOF)
		;
	__atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
	pthread_join(blocker, NULL);
	pthread_join(spinner, NULL);
	if (signals_got != signals_sent)
		errx(1, "%lu of %lu signals came", signals_got, signals_sent);
	qsort(stops, stop_count, sizeof(*stops), shortest_first);
	printf("%zu stops, median %ld us\n", stop_count, (long)(stops[stop_count / 2] / 1000));
	return 0;
}
