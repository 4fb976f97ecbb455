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
static struct ring_area *areas;
/* The highest number that this process has had in any ring. */
static uint32_t last_writer;

static struct ring_shared *shared_in(char *memory)
{
	return (struct ring_shared *)(memory + RING_SHARED_OFFSET);
}

static struct ring_area *this_area(void)
{
	return __atomic_load_n(&ring.area, __ATOMIC_ACQUIRE);
}

void ring_lose(enum ring_pool pool)
{
	__atomic_fetch_add(&shared_in(this_area()->memory)->pools[pool].lost, 1, __ATOMIC_RELAXED);
}

static uint32_t this_writer(void)
{
	uint32_t writer = __atomic_load_n(&ring.process->writer, __ATOMIC_ACQUIRE), none = 0;

	if (writer)
		return writer;
	writer =
		__atomic_add_fetch(&shared_in(this_area()->memory)->writers, 1, __ATOMIC_RELAXED) ?:
												    1;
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
	ring_set_busy(false);
}

/* The lowest, so that no more memory is touched than a backlog has needed. */
static struct ring_chunk *take_free_chunk(const struct ring_area *area, enum ring_pool pool)
{
	const struct ring_geometry *geometry = &area->pools[pool];
	/* Read once: a signal handler that forks here moves it. */
	char *memory = __atomic_load_n(&area->memory, __ATOMIC_RELAXED);
	uint32_t *taken = shared_in(memory)->pools[pool].taken;

	for (uint32_t first = 0; first < geometry->chunk_count; first += 32, taken++) {
		uint32_t seen = __atomic_load_n(taken, __ATOMIC_RELAXED);

		while (~seen && first + __builtin_ctz(~seen) < geometry->chunk_count) {
			size_t index = first + __builtin_ctz(~seen);
			uint32_t bit = UINT32_C(1) << index % 32;
			uint32_t before = __atomic_fetch_or(taken, bit, __ATOMIC_ACQUIRE);

			if (!(before & bit))
				return (void *)(memory + geometry->offset +
						index * geometry->chunk_size);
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

bool ring_take_chunk(enum ring_pool pool)
{
	struct ring_cursor *cursor = &ring_thread.cursors[pool];
	int saved_errno = errno;
	uint32_t writer = this_writer();
	const struct ring_area *area = this_area();
	struct ring_chunk *chunk = NULL;

	if (ring_thread.writer != writer) {
		memset(ring_thread.cursors, 0, sizeof(ring_thread.cursors));
		ring_thread.writer = writer;
		ring_thread.time = 0;
		ring_thread.pid = getpid();
		ring_thread.tid = (int32_t)syscall(SYS_gettid);
		pthread_setspecific(thread_exit_key, &ring);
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
	errno = saved_errno;
	return chunk;
}

/* Under mlockall(MCL_FUTURE) a new mapping is filled, and counts against memlock. One that grows is not. */
static char *map_unlocked(int fd, size_t size, char *over)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, flags, fd, 0), *memory;

	if (page == MAP_FAILED)
		return NULL;
	syscall(SYS_munlock, page, 1);
	memory = mremap(page, 1, size, MREMAP_MAYMOVE);
	if (memory == MAP_FAILED) {
		munmap(page, 1);
		return NULL;
	}
	madvise(memory, size, MADV_DONTDUMP);
	/* Grown first, so that nothing can fail once the kernel has dropped what was there. */
	if (over && mremap(memory, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, over) == MAP_FAILED) {
		munmap(memory, size);
		return NULL;
	}
	return over ?: memory;
}

/*
 * A signal handler forked in the middle of a write, and this child may return
 * into it. It must not land in the parent's chunk, so the ring moves and leaves
 * private memory behind. The header stays, because the sites point into it.
 */
static void move_away(struct ring_area *area)
{
	char *moved = mremap(area->memory, 0, area->size, MREMAP_MAYMOVE);

	map_unlocked(-1, area->size - RING_SHARED_OFFSET, area->memory + RING_SHARED_OFFSET);
	if (moved != MAP_FAILED)
		area->memory = moved;
}

void ring_after_fork_in_child(void)
{
	/* For a kernel before 4.14, which has no MADV_WIPEONFORK. */
	ring.process->writer = 0;
	if (ring_thread.busy)
		move_away(ring.area);
}

/* Of the header, all but the events. */
static bool read_geometry(int fd, struct ring_area *area, bool *counts_cycles)
{
	char start[offsetof(struct ring_header, events)];
	off_t size = lseek(fd, 0, SEEK_END);
	uint32_t cycles;

	if (size < RING_CHUNKS_OFFSET || pread(fd, start, sizeof(start), 0) != sizeof(start))
		return false;
	/* Too large for this word size, and so too large to map. */
	area->size = (uint64_t)size > SIZE_MAX ? SIZE_MAX : (size_t)size;
	memcpy(area->pools, start + offsetof(struct ring_header, pools), sizeof(area->pools));
	memcpy(&cycles, start + offsetof(struct ring_header, counts_cycles), sizeof(cycles));
	*counts_cycles = cycles;
	for (const struct ring_geometry *pool = area->pools; pool < area->pools + RING_POOLS;
	     pool++)
		if (pool->offset < RING_CHUNKS_OFFSET || pool->offset > (uint64_t)size ||
		    (pool->offset | pool->chunk_size) % RING_MIN_CHUNK || !pool->chunk_size ||
		    pool->chunk_count > RING_MAX_CHUNKS ||
		    pool->chunk_count > (size - pool->offset) / pool->chunk_size)
			return false;
#ifndef __x86_64__
	if (cycles)
		return false;
#endif
	return !memcmp(start, RING_MAGIC, sizeof(RING_MAGIC));
}

static void *map_small(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Two of each geometry take turns, so a thread that is still in the last ring harms no other. */
static struct ring_area *area_like(const struct ring_area *wanted)
{
	struct ring_area *area;

	for (area = areas; area; area = area->next)
		if (area != ring.area && area->size == wanted->size &&
		    !memcmp(area->pools, wanted->pools, sizeof(area->pools)))
			return area;
	area = map_small(sizeof(*area));
	if (area) {
		*area = *wanted;
		area->next = areas;
		areas = area;
	}
	return area;
}

static bool prepare_process(void)
{
	struct ring_process *process = map_small(sizeof(*process));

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

const char *ring_map(int fd, void (*announce)(uint32_t writer))
{
	struct ring_area wanted = {}, *area;
	bool counts_cycles;
	char *memory;

	if (!read_geometry(fd, &wanted, &counts_cycles))
		return "the ring is from another build of rdma-trace";
	area = area_like(&wanted);
	if (!area || (!ring.process && !prepare_process()))
		return "out of memory";
	memory = map_unlocked(fd, area->size, area->memory);
	if (!memory)
		return "there is no memory to map the ring. Raise ulimit -v, or lower --buffer-size";

	if (!ring.area || ring.counts_cycles != counts_cycles) {
		ring.announce = announce;
		ring.counts_cycles = counts_cycles;
	}
	__atomic_store_n(&area->memory, memory, __ATOMIC_RELAXED);
	pass_last_writer(&shared_in(memory)->writers);
	__atomic_store_n(&ring.area, area, __ATOMIC_RELEASE);
	__atomic_store_n(&ring.process->writer, 0, __ATOMIC_RELEASE);
	this_writer();
	return NULL;
}

void ring_unmap(void)
{
	map_unlocked(-1, ring.area->size, ring.area->memory);
}
