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

static struct ring_shared *shared_in(char *memory)
{
	return (struct ring_shared *)(memory + RING_SHARED_OFFSET);
}

void ring_lose(enum ring_pool pool)
{
	__atomic_fetch_add(&shared_in(ring.memory)->pools[pool].lost, 1, __ATOMIC_RELAXED);
}

static uint32_t this_writer(void)
{
	uint32_t writer = __atomic_load_n(&ring.process->writer, __ATOMIC_RELAXED), none = 0;

	if (writer)
		return writer;
	writer = __atomic_add_fetch(&shared_in(ring.memory)->writers, 1, __ATOMIC_RELAXED) ?: 1;
	if (!__atomic_compare_exchange_n(&ring.process->writer, &none, writer, false,
					 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		return none;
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
static struct ring_chunk *take_free_chunk(char *memory, enum ring_pool pool)
{
	const struct ring_geometry *geometry = &ring.pools[pool];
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
	struct ring_chunk *chunk = NULL;

	if (ring_thread.writer != writer) {
		memset(ring_thread.cursors, 0, sizeof(ring_thread.cursors));
		ring_thread.writer = writer;
		ring_thread.pid = getpid();
		ring_thread.tid = (int32_t)syscall(SYS_gettid);
		pthread_setspecific(thread_exit_key, &ring);
	}
	close_chunk(cursor);
	if (!was_just_full(pool)) {
		/* Read once: a signal handler that forks here moves it. */
		chunk = take_free_chunk(__atomic_load_n(&ring.memory, __ATOMIC_RELAXED), pool);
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
		cursor->room = ring.pools[pool].chunk_size - sizeof(*chunk);
	} else {
		ring_lose(pool);
	}
	errno = saved_errno;
	return chunk;
}

/*
 * A signal handler forked in the middle of a write, and this child may return
 * into it. It must not land in the parent's chunk, so the ring moves and leaves
 * private memory behind. The header stays, because the sites point into it.
 */
static void move_away(void)
{
	char *moved = mremap(ring.memory, 0, ring.size, MREMAP_MAYMOVE);

	(void)!mmap(ring.memory + RING_SHARED_OFFSET, ring.size - RING_SHARED_OFFSET,
		    PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
		    -1, 0);
	if (moved != MAP_FAILED)
		ring.memory = moved;
}

void ring_after_fork_in_child(void)
{
	/* For a kernel before 4.14, which has no MADV_WIPEONFORK. */
	ring.process->writer = 0;
	if (ring_thread.busy)
		move_away();
}

/* Under mlockall(MCL_FUTURE) a new mapping is filled, and counts against memlock. One that grows is not. */
static char *map_unlocked(int fd, size_t size)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0), *memory;

	if (page == MAP_FAILED)
		return NULL;
	syscall(SYS_munlock, page, 1);
	memory = mremap(page, 1, size, MREMAP_MAYMOVE);
	if (memory == MAP_FAILED) {
		munmap(page, 1);
		return NULL;
	}
	madvise(memory, size, MADV_DONTDUMP);
	return memory;
}

static bool copy_geometry(const struct ring_header *header)
{
	memcpy(ring.pools, header->pools, sizeof(ring.pools));
	ring.counts_cycles = header->counts_cycles;
	for (const struct ring_geometry *pool = ring.pools; pool < ring.pools + RING_POOLS; pool++)
		if (pool->offset < RING_CHUNKS_OFFSET || pool->offset > ring.size ||
		    (pool->offset | pool->chunk_size) % RING_MIN_CHUNK || !pool->chunk_size ||
		    pool->chunk_count > RING_MAX_CHUNKS ||
		    pool->chunk_count > (ring.size - pool->offset) / pool->chunk_size)
			return false;
#ifndef __x86_64__
	if (ring.counts_cycles)
		return false;
#endif
	return !memcmp(header->magic, RING_MAGIC, sizeof(RING_MAGIC));
}

const char *ring_map(int fd, void (*announce)(uint32_t writer))
{
	const char *why = "the ring is from another build of rdma-trace";
	off_t size = lseek(fd, 0, SEEK_END);

	if (size < RING_CHUNKS_OFFSET)
		return why;
	ring.announce = announce;
	ring.size = size;
	ring.memory = ring.size == (uint64_t)size ? map_unlocked(fd, ring.size) : NULL;
	if (!ring.memory)
		return "there is no memory to map the ring. Raise ulimit -v, or lower --buffer-size";
	if (!copy_geometry((struct ring_header *)ring.memory))
		goto unmap;

	why = "out of memory";
	ring.process = mmap(NULL, sizeof(*ring.process), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (ring.process == MAP_FAILED || pthread_key_create(&thread_exit_key, at_thread_exit))
		goto unmap;
	madvise(ring.process, sizeof(*ring.process), MADV_WIPEONFORK);
	this_writer();
	return NULL;

unmap:
	munmap(ring.memory, ring.size);
	return why;
}
