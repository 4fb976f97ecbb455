// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "measure.h"

#define COUNTED_RUNS 4
#define TIMED_BATCHES 11

static volatile long steps;

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void count_step(int number)
{
	steps++;
}

/* The processor raises SIGTRAP after each instruction while this flag is set. */
static void __attribute__((noinline)) flip_trap_flag(void)
{
#ifdef __x86_64__
	asm volatile("pushfq; xorq $0x100, (%%rsp); popfq" : : : "memory", "cc");
#else
	errx(1, "instructions can be counted on x86-64 only");
#endif
}

static long __attribute__((noinline)) step_through(bool (*run)(struct worker *), struct worker *w)
{
	bool done;

	/* Keeps the compiler from making a copy of this function for one caller. */
	asm volatile("" : "+r"(run));
	do {
		steps = 0;
		flip_trap_flag();
		done = run(w);
		flip_trap_flag();
	} while (!done);
	return steps;
}

static bool do_nothing(struct worker *w)
{
	return true;
}

long count_instructions(const struct operation *op, struct worker *w)
{
	long fewest = LONG_MAX;

	signal(SIGTRAP, count_step);
	op->prepare(w, COUNTED_RUNS);
	/* The first run may bind symbols, and any run may wrap a ring. */
	for (int i = 0; i < COUNTED_RUNS; i++) {
		long count = step_through(op->run, w);

		if (count < fewest)
			fewest = count;
	}
	op->finish(w, COUNTED_RUNS);
	return fewest - step_through(do_nothing, w);
}

static int compare_times(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

int64_t median_of(int64_t *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_times);
	return times[count / 2];
}

double time_operation(const struct operation *op, struct worker *w)
{
	int64_t times[TIMED_BATCHES];

	for (int batch = 0; batch < TIMED_BATCHES; batch++) {
		int64_t start;
		int done = 0;

		op->prepare(w, BATCH);
		start = now_ns();
		for (int i = 0; i < BATCH; i++)
			done += op->run(w);
		times[batch] = now_ns() - start;
		if (done != BATCH)
			errx(1, "%s worked %d times of %d", op->name, done, BATCH);
		op->finish(w, BATCH);
	}
	return (double)median_of(times, TIMED_BATCHES) / BATCH;
}
