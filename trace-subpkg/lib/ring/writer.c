// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "writer.h"

/* In ring_clock()'s units: a few microseconds. */
#define FULL_PAUSE 8192

struct ring_writer ring;
__thread struct ring_thread ring_thread __attribute__((tls_model("initial-exec")));

static pthread_key_t thread_exit_key;
/* Those that were left, and are still mapped. */
static struct ring_area *left_areas;
/* The highest number that this process has had in any ring. */
static uint32_t last_writer;

static struct ring_shared *shared_after(void *header)
{
	return (struct ring_shared *)((char *)header + RING_SHARED_OFFSET);
}

static struct ring_area *this_area(void)
{
	return __atomic_load_n(&ring.area, __ATOMIC_ACQUIRE);
}

void ring_lose(enum ring_pool pool)
{
	__atomic_fetch_add(&shared_after(ring.header)->pools[pool].lost, 1, __ATOMIC_RELAXED);
}

static uint32_t this_writer(void)
{
	uint32_t writer = __atomic_load_n(&ring.process->writer, __ATOMIC_SEQ_CST), none = 0;

	if (writer)
		return writer;
	writer = __atomic_add_fetch(&shared_after(ring.header)->writers, 1, __ATOMIC_RELAXED);
	if (!writer || writer == RING_LEFT)
		writer = 1;
	if (!__atomic_compare_exchange_n(&ring.process->writer, &none, writer, false,
					 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return none;
	__atomic_store_n(&last_writer, writer, __ATOMIC_RELAXED);
	ring.announce(writer);
	return writer;
}

static void close_chunk(struct ring_cursor *cursor)
{
	if (cursor->chunk)
		__atomic_store_n(&cursor->chunk->used, cursor->used | RING_CLOSED,
				 __ATOMIC_RELEASE);
	*cursor = (struct ring_cursor){};
}

static void at_thread_exit(void *unused)
{
	ring_set_busy(true);
	if (ring_thread.writer == __atomic_load_n(&ring.process->writer, __ATOMIC_RELAXED))
		for (enum ring_pool pool = 0; pool < RING_POOLS; pool++)
			close_chunk(&ring_thread.cursors[pool]);
	/* A later destructor that calls a verb starts afresh, and brings this one back. */
	ring_thread.writer = 0;
	memset(ring_thread.cursors, 0, sizeof(ring_thread.cursors));
	ring_threads_remove(&ring.process->threads, &ring_thread.listing, &ring_thread.busy);
	ring_set_busy(false);
}

/* The lowest, so that no more memory is touched than a backlog has needed. */
static struct ring_chunk *take_free_chunk(const struct ring_area *area, enum ring_pool pool)
{
	const struct ring_geometry *geometry = &area->pools[pool];
	uint32_t *taken = shared_after(area->parts[AREA_HEADER].start)->pools[pool].taken;

	for (uint32_t first = 0; first < geometry->chunk_count; first += 32, taken++) {
		uint32_t seen = __atomic_load_n(taken, __ATOMIC_RELAXED);

		while (~seen && first + __builtin_ctz(~seen) < geometry->chunk_count) {
			size_t index = first + __builtin_ctz(~seen);
			uint32_t bit = UINT32_C(1) << index % 32;
			uint32_t before = __atomic_fetch_or(taken, bit, __ATOMIC_ACQUIRE);

			if (!(before & bit))
				return area_chunk(area, pool, index);
			seen |= before;
		}
	}
	return NULL;
}

/* To search a full pool costs more than ten events, and would slow a program that floods it. */
static bool was_just_full(enum ring_pool pool)
{
	return pool == RING_REQUESTS && ring_thread.found_full &&
	       ring_clock(ring.counts_cycles) - ring_thread.found_full < FULL_PAUSE;
}

static bool take_chunk(enum ring_pool pool)
{
	struct ring_cursor *cursor = &ring_thread.cursors[pool];
	const struct ring_area *area;
	struct ring_chunk *chunk = NULL;
	uint32_t writer;

	/* First, so that whoever unmaps the area either sees this thread or has left by now. */
	if (ring_threads_add(&ring.process->threads, &ring_thread.listing, &ring_thread.busy))
		pthread_setspecific(thread_exit_key, &ring);
	writer = this_writer();
	area = this_area();
	if (writer == RING_LEFT || !area)
		return false;
	if (ring_thread.writer != writer) {
		memset(ring_thread.cursors, 0, sizeof(ring_thread.cursors));
		ring_thread.writer = writer;
		ring_thread.time = 0;
		ring_thread.pid = getpid();
		ring_thread.tid = (int32_t)syscall(SYS_gettid);
	}
	close_chunk(cursor);
	if (!was_just_full(pool)) {
		chunk = take_free_chunk(area, pool);
		if (pool == RING_REQUESTS)
			ring_thread.found_full = chunk ? 0 : ring_clock(ring.counts_cycles);
	}
	if (chunk) {
		for (int i = 1; i < RING_PREFETCH / RING_LINE; i++)
			ring_prefetch((char *)chunk + (size_t)i * RING_LINE);
		/* The chunk came from its last writer by way of another process, which TSan cannot see. */
		(void)__atomic_load_n(&chunk->used, __ATOMIC_ACQUIRE);
		chunk->writer = writer;
		chunk->pid = ring_thread.pid;
		chunk->tid = ring_thread.tid;
		cursor->chunk = chunk;
		cursor->room = area->pools[pool].chunk_size - sizeof(*chunk);
	} else {
		ring_lose(pool);
	}
	return chunk;
}

bool ring_take_chunk(enum ring_pool pool)
{
	int saved_errno = errno;
	bool taken = take_chunk(pool);

	errno = saved_errno;
	return taken;
}

void ring_after_fork_in_child(void)
{
	/* For a kernel before 4.14, which has no MADV_WIPEONFORK. */
	ring.process->writer = 0;
	ring_threads_forget(&ring.process->threads);
	/* A signal handler forked in the middle of a write, and this child may return into it. */
	if (ring_thread.busy)
		ring.area = area_move(ring.area);
}

static bool prepare_process(void)
{
	struct ring_process *process = map_private(sizeof(*process));

	if (!process)
		return false;
	if (pthread_key_create(&thread_exit_key, at_thread_exit)) {
		munmap(process, sizeof(*process));
		return false;
	}
	madvise(process, sizeof(*process), MADV_WIPEONFORK);
	ring.process = process;
	return true;
}

/* A thread knows that its chunks are of an earlier ring only by the process's new number. */
static void pass_last_writer(uint32_t *writers)
{
	uint32_t last = __atomic_load_n(&last_writer, __ATOMIC_RELAXED);
	uint32_t seen = __atomic_load_n(writers, __ATOMIC_RELAXED);

	while (seen < last && !__atomic_compare_exchange_n(writers, &seen, last, false,
							   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

const char *ring_map(int fd, uint64_t room, void (*announce)(uint32_t writer))
{
	struct ring_area wanted = {}, *area;
	struct ring_header *header;
	bool counts_cycles;

	if (!area_read(&wanted, fd, &counts_cycles))
		return "the ring is from another build of rdma-trace";
	if (room && !area_shrink(&wanted, room))
		return "its limit on address space leaves no room for the ring. Raise ulimit -v";
	if (!ring.process && !prepare_process())
		return "out of memory";
	area = area_map(&wanted, fd);
	header = area ? map_unlocked(fd, 0, RING_CHUNKS_OFFSET, ring.header) : NULL;
	if (!header) {
		if (area)
			area_unmap(area);
		return "there is no memory to map the ring. Raise ulimit -v, or lower --buffer-size";
	}

	/* A thread that is still writing to the last ring reads them. */
	if (!ring.header || ring.counts_cycles != counts_cycles) {
		ring.header = header;
		ring.announce = announce;
		ring.counts_cycles = counts_cycles;
	}
	pass_last_writer(&shared_after(header)->writers);
	__atomic_store_n(&ring.area, area, __ATOMIC_RELEASE);
	__atomic_store_n(&ring.process->writer, 0, __ATOMIC_RELEASE);
	this_writer();
	return NULL;
}

void ring_leave(void)
{
	struct ring_area *area = ring.area;

	if (!area)
		return;
	__atomic_store_n(&ring.process->writer, RING_LEFT, __ATOMIC_SEQ_CST);
	__atomic_store_n(&ring.area, NULL, __ATOMIC_RELEASE);
	area->next = left_areas;
	left_areas = area;
}

static void let_go(void (*of_area)(struct ring_area *area))
{
	if (left_areas)
		map_unlocked(-1, 0, RING_CHUNKS_OFFSET, ring.header);
	while (left_areas) {
		struct ring_area *area = left_areas;

		left_areas = area->next;
		of_area(area);
	}
}

bool ring_unmap(void)
{
	if (left_areas && !ring_threads_are_idle(&ring.process->threads, &ring_thread.busy))
		return false;
	let_go(area_unmap);
	return true;
}

void ring_unmap_in_child(void)
{
	if (!ring.process)
		return;
	ring_threads_forget(&ring.process->threads);
	ring_leave();
	let_go(ring_thread.busy ? area_make_private : area_unmap);
}
