// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The library's writer against the recorder's drainer, with seeded random work.
 * Whatever the schedule: each event arrives once, whole and in its thread's
 * order, or is counted as lost. TEST_SEED=N repeats a run's work.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <trace-subpkg/lib/ring/events.h>
#include <trace-subpkg/lib/ring/writer.h>

#include "record/ring/drain.h"
#include "ring_events.h"
#include "unit.h"

#define SEEDS 8
#define MAX_THREADS 24
#define POOL_SIZE (32 * RING_MIN_CHUNK)
/* The number of the events that signal handlers write, which have no order. */
#define HANDLER MAX_THREADS

static struct ring_memory memory;
static struct drain drain;

static struct worker {
	pthread_t thread;
	uint32_t seed, events;
	int32_t tid;
} workers[MAX_THREADS];

static struct {
	uint64_t events[RING_POOLS], lost[RING_POOLS];
	uint64_t last[MAX_THREADS][RING_POOLS], time[MAX_THREADS][RING_POOLS];
	int32_t pid;
	int64_t format;
	char dev[RING_MAX_TEXT];
} seen;
static uint64_t written[RING_POOLS];
static int running;

bool fault_set(struct fault *fault, const char *fix, const char *format, ...)
{
	abort();
}

static uint32_t sges_of(uint64_t wr_id)
{
	return wr_id * 2654435761U % MAX_SGES;
}

static void send_event(uint32_t worker, uint64_t wr_id)
{
	__atomic_add_fetch(&written[RING_REQUESTS], 1, __ATOMIC_RELAXED);
	/* NOLINTNEXTLINE(bugprone-signal-handler): that is what is tested. */
	write_send(worker, wr_id, sges_of(wr_id));
}

static void failure_event(uint32_t worker, uint64_t wr_id)
{
	__atomic_add_fetch(&written[RING_FAILURES], 1, __ATOMIC_RELAXED);
	write_failure(worker, wr_id);
}

/* The payload ends with the lengths, and an empty list of keys. */
static void check_lists(const struct drained *record, uint64_t wr_id)
{
	const char *at = record->payload + record->size - sizeof(uint16_t);
	uint32_t length;

	assert_int_equal(payload_number(record, "num_sge"), sges_of(wr_id));
	for (uint32_t i = sges_of(wr_id); i--;) {
		at -= sizeof(length);
		memcpy(&length, at, sizeof(length));
		assert_int_equal(length, wr_id + i);
	}
}

static void on_record(const struct drained *record)
{
	uint64_t worker = payload_number(record, "qp_num"), wr_id = payload_number(record, "wr_id");

	seen.events[record->pool]++;
	seen.pid = record->pid;
	if (record->id == EV(open_device)) {
		seen.format = payload_number(record, "format_version");
		return;
	}
	if (record->id == EVENT_rdma_core_mlx5_post_send) {
		snprintf(seen.dev, sizeof(seen.dev), "%s", payload_text(record, "dev"));
		assert_string_equal(payload_text(record, "opcode"), "send");
		return;
	}
	if (record->id == EV(post_send))
		check_lists(record, wr_id);
	assert_in_range(record->time, drain.timeline.from.ns, drain.timeline.to.ns);
	if (worker == HANDLER)
		return;
	assert_int_equal(record->tid, workers[worker].tid);
	assert_true(wr_id > seen.last[worker][record->pool]);
	assert_true(record->time >= seen.time[worker][record->pool]);
	seen.last[worker][record->pool] = wr_id;
	seen.time[worker][record->pool] = record->time;
}

static void on_loss(enum ring_pool pool, uint64_t count, uint64_t time)
{
	seen.lost[pool] += count;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	worker->tid = (int32_t)syscall(SYS_gettid);
	for (uint64_t wr_id = 1; wr_id <= worker->events; wr_id++) {
		int dice = rand_r(&worker->seed) % 1000;

		(dice < 100 ? failure_event : send_event)(worker - workers, wr_id);
		if (dice >= 990)
			usleep(dice - 990);
	}
	__atomic_sub_fetch(&running, 1, __ATOMIC_RELEASE);
	return NULL;
}

static void on_signal(int number)
{
	send_event(HANDLER, 1);
}

static void drain_the_rest(bool (*is_gone)(uint32_t writer))
{
	/* A coarse clock may not have passed the last record yet. */
	usleep(1000);
	drain_round(&drain, is_gone);
	assert_int_equal(drain.damaged, 0);
	for (enum ring_pool pool = 0; pool < RING_POOLS; pool++)
		assert_int_equal(seen.events[pool] + seen.lost[pool], written[pool]);
}

static int chunks_taken(void)
{
	const struct ring_shared *shared = (void *)(memory.base + RING_SHARED_OFFSET);
	int count = 0;

	for (enum ring_pool pool = 0; pool < RING_POOLS; pool++)
		count += __builtin_popcount(shared->pools[pool].taken[0]);
	return count;
}

static void run_workers(uint32_t seed)
{
	int count = 1 + rand_r(&seed) % MAX_THREADS;
	uint64_t before = seen.events[RING_REQUESTS];

	memset(seen.last, 0, sizeof(seen.last));
	running = count;
	for (struct worker *worker = workers; worker < workers + count; worker++) {
		*worker = (struct worker){ .seed = rand_r(&seed), .events = 1000 };
		worker->events += rand_r(&seed) % 5000;
		assert_int_equal(pthread_create(&worker->thread, NULL, work, worker), 0);
	}
	while (__atomic_load_n(&running, __ATOMIC_ACQUIRE)) {
		drain_round(&drain, NULL);
		pthread_kill(workers[rand_r(&seed) % count].thread, SIGUSR1);
		usleep(rand_r(&seed) % 300);
	}
	for (int i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);
	drain_the_rest(NULL);
	assert_true(seen.events[RING_REQUESTS] > before);
}

static bool always(uint32_t writer)
{
	return true;
}

static void threads_come_and_go(void **state)
{
	const char *chosen = getenv("TEST_SEED");

	signal(SIGUSR1, on_signal);
	for (uint32_t seed = 1; seed <= SEEDS; seed++) {
		run_workers(chosen ? (uint32_t)atoi(chosen) : seed);
		assert_int_equal(chunks_taken(), 0);
	}
}

static void *flood(void *unused)
{
	for (int i = 0; i < POOL_SIZE / 64; i++)
		send_event(HANDLER, i);
	failure_event(HANDLER, 1);
	return NULL;
}

static void a_flood_of_requests_spares_the_failures(void **state)
{
	uint64_t requests = seen.lost[RING_REQUESTS], failures = seen.lost[RING_FAILURES];
	pthread_t thread;

	pthread_create(&thread, NULL, flood, NULL);
	pthread_join(thread, NULL);
	drain_the_rest(NULL);
	assert_true(seen.lost[RING_REQUESTS] > requests);
	assert_int_equal(seen.lost[RING_FAILURES], failures);
}

static void a_dead_childs_chunk_is_read_and_taken_back(void **state)
{
	pid_t child = fork();

	if (!child) {
		ring_after_fork_in_child();
		send_event(HANDLER, 3);
		_exit(0);
	}
	assert_int_equal(waitpid(child, NULL, 0), child);
	written[RING_REQUESTS]++;
	drain_the_rest(NULL);
	assert_int_equal(seen.pid, child);
	assert_int_equal(chunks_taken(), 1);
	drain_the_rest(always);
	assert_int_equal(chunks_taken(), 0);
}

static void a_writer_cannot_raise_the_traces_format(void **state)
{
	write_open(RDMA_TRACE_FORMAT + 1);
	written[RING_OBJECTS]++;
	drain_the_rest(NULL);
	assert_int_equal(seen.format, RDMA_TRACE_FORMAT);
}

static void a_name_of_any_length_may_end_at_a_page(void **state)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
	for (size_t after = 0; after < 20; after += 3) {
		for (size_t length = 0; length < 20; length++) {
			char *name = pages + page - after - length - 1;

			memset(pages, 'x', page);
			name[length] = 0;
			write_entry(name);
			written[RING_REQUESTS]++;
			drain_the_rest(NULL);
			assert_string_equal(seen.dev, length ? name : RDMA_ABSENT_TEXT);
		}
	}
	munmap(pages, 2 * page);
}

static void *share_readings(void *ticks)
{
	SHARE_CLOCK_READING;

	for (int i = 0; i < 4; i++) {
		usleep(100);
		(i == 1 ? failure_event : send_event)(HANDLER, 1);
		((uint64_t *)ticks)[i] = ring_thread.time;
	}
	return NULL;
}

static void only_requests_in_a_row_share_a_time(void **state)
{
	uint64_t ticks[4];
	pthread_t thread;

	pthread_create(&thread, NULL, share_readings, ticks);
	pthread_join(thread, NULL);
	drain_the_rest(NULL);
	assert_true(ticks[1] > ticks[0] + 1 && ticks[2] > ticks[1] + 1);
	assert_int_equal(ticks[3], ticks[2] + 1);
}

static void announce(uint32_t writer)
{
}

static int join_ring(void **state)
{
	static const struct drain_hooks hooks = { on_record, on_loss };

	memory.enabled[EV(post_send)] = memory.enabled[EV(completion_failed)] = true;
	memory.enabled[EV(open_device)] = memory.enabled[EVENT_rdma_core_mlx5_post_send] = true;
	memory.counts_cycles = cycles_are_reliable();
	memory_create(&memory, POOL_SIZE, POOL_SIZE, NULL);
	assert_null(ring_map(memory.fd, 0, announce));
	assert_int_equal(ring_bind_events(ring.header), 0);
	/* TSan knows memory by its address. */
	memory.base = ring.area->parts[AREA_HEADER].start;
	for (enum ring_pool pool = 0; pool < RING_POOLS; pool++)
		memory.pools[pool].offset = (char *)area_chunk(ring.area, pool, 0) - memory.base;
	drain_begin(&drain, &memory, &hooks);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_come_and_go),
		cmocka_unit_test(a_flood_of_requests_spares_the_failures),
		cmocka_unit_test(only_requests_in_a_row_share_a_time),
		cmocka_unit_test(a_dead_childs_chunk_is_read_and_taken_back),
		cmocka_unit_test(a_name_of_any_length_may_end_at_a_page),
		cmocka_unit_test(a_writer_cannot_raise_the_traces_format),
	};

	return cmocka_run_group_tests(tests, join_ring, NULL);
}
