// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * bench-verbs DEVICE open
 * bench-verbs DEVICE once		(each operation, unmeasured)
 * bench-verbs DEVICE control		(times the control verbs)
 * bench-verbs DEVICE count THREADS	(all but the first only exist)
 * bench-verbs DEVICE time THREADS	(each on a QP and a CQ of its own)
 * bench-verbs mlx5_0 shapes 1		(chains, many QPs and the like)
 * bench-verbs DEVICE load REQUESTS_PER_SECOND REQUESTS THREADS	(which share the two)
 *
 * Prints one JSON object: the results, and what opening the device did to the
 * process. `time` and `shapes` then print another for each byte of standard input, so that
 * processes can take turns. Preload libfake-rdma.so for the memory-backed devices.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "control.h"
#include "measure.h"
#include "shapes.h"

#define MAX_THREADS 2

static struct worker workers[MAX_THREADS];
static double times[MAX_THREADS][OPERATIONS];
static int threads;
static unsigned int arrivals;
static pthread_barrier_t barrier;

static int count_entries(const char *path)
{
	DIR *dir = opendir(path);
	int count = 0;

	if (!dir)
		err(1, "%s", path);
	for (const struct dirent *entry; (entry = readdir(dir));)
		count += entry->d_name[0] != '.';
	closedir(dir);
	return count;
}

static struct ibv_context *open_device(const char *name)
{
	struct ibv_device *device = endpoint_find_device(name);
	int64_t start = now_ns();
	struct ibv_context *context = ibv_open_device(device);
	int64_t duration = now_ns() - start;
	Dl_info library;

	if (!context)
		err(1, "cannot open %s", name);
	dladdr(ibv_wc_status_str, &library);
	printf("{\"open_ns\": %" PRId64 ", \"threads\": %d, \"descriptors\": %d, "
	       "\"libibverbs\": \"%s\", \"trace_library\": %d",
	       duration, count_entries("/proc/self/task"), count_entries("/proc/self/fd"),
	       library.dli_fname, !!dlopen("librdma-core-trace.so.1", RTLD_LAZY | RTLD_NOLOAD));
	return context;
}

static void start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, function, argument))
		errx(1, "cannot start a thread");
}

static void once(struct ibv_context *context)
{
	worker_open(workers, context);
	for (const struct operation *op = operations; op < operations + OPERATIONS; op++) {
		op->prepare(workers, 1);
		while (!op->run(workers))
			;
		op->finish(workers, 1);
	}
}

static void *idle(void *unused)
{
	pause();
	return NULL;
}

static void count(struct ibv_context *context)
{
	/* glibc's write() takes a longer path once there is a second thread. */
	if (threads > 1)
		start_thread(idle, NULL);
	worker_open(workers, context);
	for (int i = 0; i < OPERATIONS; i++)
		printf(", \"%s\": %ld", operations[i].name,
		       count_instructions(&operations[i], workers));
}

static void pin_to_nth_cpu(long n)
{
	cpu_set_t allowed, chosen = {};

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && n-- == 0)
			CPU_SET(cpu, &chosen);
	if (sched_setaffinity(0, sizeof(chosen), &chosen))
		errx(1, "%d threads need as many processors", threads);
}

/* Spins, because a sleeper would wake after the other thread has finished. */
static void meet(unsigned int meeting)
{
	__atomic_add_fetch(&arrivals, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(&arrivals, __ATOMIC_RELAXED) < meeting * threads)
		;
}

static void time_round(int thread)
{
	static __thread unsigned int meetings;

	pthread_barrier_wait(&barrier);
	for (int i = 0; i < OPERATIONS; i++) {
		meet(++meetings);
		times[thread][i] = time_operation(&operations[i], &workers[thread]);
	}
	pthread_barrier_wait(&barrier);
}

static void *second_thread(void *argument)
{
	struct ibv_context *context = argument;

	/* A context's QPs share a doorbell there, which is slow as memory. */
	if (!strcmp(context->device->name, "hns_0"))
		context = ibv_open_device(context->device);
	worker_open(&workers[1], context);
	pin_to_nth_cpu(1);
	for (;;)
		time_round(1);
	return NULL;
}

static void await_turn(void)
{
	printf("}\n");
	fflush(stdout);
	if (getchar() == EOF)
		exit(0);
}

static void time_shapes(struct ibv_context *context)
{
	shapes_open(context);
	pin_to_nth_cpu(0);
	for (;;) {
		await_turn();
		shapes_time();
	}
}

static void time_rounds(struct ibv_context *context)
{
	pthread_barrier_init(&barrier, NULL, threads);
	worker_open(&workers[0], context);
	if (threads > 1)
		start_thread(second_thread, context);
	pin_to_nth_cpu(0);
	for (;;) {
		await_turn();
		time_round(0);
		for (int i = 0; i < OPERATIONS; i++)
			printf("%s\"%s\": %.2f", i ? ", " : "{", operations[i].name,
			       (times[0][i] + times[1][i]) / threads);
	}
}

static struct {
	double rate;
	long requests;
	int64_t start;
} each;

/* Spins, as programs that poll do, which leaves a recorder the least. */
static void *make_load(void *worker)
{
	pthread_barrier_wait(&barrier);
	for (long sent = 0; sent < each.requests; sent += BATCH) {
		while ((double)(now_ns() - each.start) * each.rate < (double)sent * 1e9)
			;
		worker_exchange(worker, MIN(each.requests - sent, BATCH));
	}
	pthread_barrier_wait(&barrier);
	return NULL;
}

static void load(struct ibv_context *context, double rate, long requests, int count)
{
	struct worker *crowd = aligned_alloc(__alignof__(*crowd), count * sizeof(*crowd));

	memset(crowd, 0, count * sizeof(*crowd));
	each.rate = rate / count;
	each.requests = requests / count;
	pthread_barrier_init(&barrier, NULL, count);
	for (int i = 0; i < count; i++)
		worker_open(&crowd[i], context);
	for (int i = 1; i < count; i++)
		start_thread(make_load, &crowd[i]);
	each.start = now_ns();
	make_load(crowd);
	printf(", \"load_ns\": %" PRId64, now_ns() - each.start);
}

static bool is_command(int argc, char **argv, const char *name, int arguments)
{
	return argc == 3 + arguments && !strcmp(argv[2], name);
}

int main(int argc, char **argv)
{
	bool threads_valid;

	threads = argc > 3 ? atoi(argv[3]) : 0;
	threads_valid = threads >= 1 && threads <= MAX_THREADS;
	if (is_command(argc, argv, "open", 0))
		open_device(argv[1]);
	else if (is_command(argc, argv, "once", 0))
		once(open_device(argv[1]));
	else if (is_command(argc, argv, "control", 0))
		time_control_verbs(open_device(argv[1]));
	else if (is_command(argc, argv, "count", 1) && threads_valid)
		count(open_device(argv[1]));
	else if (is_command(argc, argv, "time", 1) && threads_valid)
		time_rounds(open_device(argv[1]));
	else if (is_command(argc, argv, "shapes", 1))
		time_shapes(open_device(argv[1]));
	else if (is_command(argc, argv, "load", 3) && atof(argv[3]) > 0 && atoi(argv[5]) > 0)
		load(open_device(argv[1]), atof(argv[3]), atol(argv[4]), atoi(argv[5]));
	else
		errx(2,
		     "usage: DEVICE open | once | control | count 1|2 | time 1|2 | shapes 1 | load RATE REQUESTS THREADS");
	printf("}\n");
	return 0;
}
