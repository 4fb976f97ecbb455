/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Writing records to the ring. All of it keeps errno, and is safe in a signal handler. */
#ifndef RDMA_TRACE_RING_WRITER_H
#define RDMA_TRACE_RING_WRITER_H

#include <stddef.h>
#include <string.h>

#include <libibverbs/trace_abi.h>
#include <trace-subpkg/abi/ring.h>

#include "area.h"
#include "threads.h"

#define RING_INLINE static inline __attribute__((always_inline))
#define RING_LINE 64
#define RING_PREFETCH (12 * RING_LINE)

#ifdef __x86_64__
#define RING_HAS_CYCLES true
#else
#define RING_HAS_CYCLES false
#endif

/* In place of a writer's number, once the process has left the ring. */
#define RING_LEFT UINT32_MAX

/* On pages that the kernel zeroes in a child, however that was made. */
struct ring_process {
	/* 0 until the process has written. */
	uint32_t writer;
	struct ring_threads threads;
};

struct ring_writer {
	struct ring_process *process;
	bool counts_cycles;
	struct ring_area *area;
	/* The ring up to its first chunk. It is never unmapped, because the sites point into it. */
	struct ring_header *header;
	/* Called once in each process, with its number. */
	void (*announce)(uint32_t writer);
};

/* Reading the clock is half of an event's cost, so the requests' events of one verb share a reading. */
enum ring_sharing {
	RING_NOT_SHARING,
	RING_TO_SHARE,
	RING_SHARING
};

struct ring_thread {
	/* The process that the chunks below belong to: in a child, not this one. */
	uint32_t writer;
	int32_t pid, tid;
	/* Between a begin and its commit. */
	bool busy;
	/* An enum ring_sharing. */
	uint8_t sharing;
	struct ring_listing listing;
	/* No two of a thread's records have the same time, so that a merge keeps their order. */
	uint64_t time;
	/* When it last found no chunk for requests, or 0. */
	uint64_t found_full;
	struct ring_cursor {
		struct ring_chunk *chunk;
		uint32_t used, room;
	} cursors[RING_POOLS];
};

RDMA_TRACE_HIDDEN extern struct ring_writer ring;
RDMA_TRACE_HIDDEN extern __thread struct ring_thread ring_thread
	__attribute__((tls_model("initial-exec")));

/*
 * Maps the ring, which then needs no descriptor: of its chunks at most room bytes, unless that
 * is 0. Returns why it cannot, or NULL.
 */
const char *ring_map(int fd, uint64_t room, void (*announce)(uint32_t writer));
/* From now on no event begins. It makes no system call. Another ring may follow. */
void ring_leave(void);
/* Unmaps the rings that were left. Returns false, to be called again, while a thread is in one. */
bool ring_unmap(void);
/* The same in a forked child, whose one thread may be a signal handler that interrupted a write. */
void ring_unmap_in_child(void);
void ring_after_fork_in_child(void);

/* For ring_begin(). Unless they return true, they count the event as lost. */
bool ring_take_chunk(enum ring_pool pool);
void ring_lose(enum ring_pool pool);

RING_INLINE void ring_set_busy(bool busy)
{
	/* Only this thread's signal handlers look, so the compiler's order is enough. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	__atomic_store_n(&ring_thread.busy, busy, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/*
 * The recorder's CPU had these lines last. A provider's next lock or doorbell waits
 * for our stores, so the lines must be ours by then.
 */
RING_INLINE void ring_prefetch(const char *at)
{
#ifdef __x86_64__
	/* The builtin gives this only with -mprfchw. Older processors ignore it. */
	asm("prefetchw %0" : : "m"(*at));
#else
	__builtin_prefetch(at, 1);
#endif
}

RING_INLINE void ring_stop_sharing(const uint8_t *unused)
{
	ring_thread.sharing = RING_NOT_SHARING;
}

/* From here to the end of the block. */
#define SHARE_CLOCK_READING                                                   \
	uint8_t sharing __attribute__((cleanup(ring_stop_sharing), unused)) = \
		ring_thread.sharing = RING_TO_SHARE

RING_INLINE bool ring_has_room(enum ring_pool pool, size_t size)
{
	const struct ring_cursor *cursor = &ring_thread.cursors[pool];

	return __builtin_expect(cursor->used + size <= cursor->room, 1) &&
	       __builtin_expect(ring_thread.writer ==
					__atomic_load_n(&ring.process->writer, __ATOMIC_RELAXED),
				1);
}

/* The thread is busy, and has room. */
RING_INLINE struct ring_record *ring_stamp(enum ring_pool pool, uint16_t id, bool counts_cycles)
{
	struct ring_cursor *cursor = &ring_thread.cursors[pool];
	struct ring_record *record;
	uint64_t time = 0;

	if (pool != RING_REQUESTS || ring_thread.sharing != RING_SHARING) {
		time = ring_clock(counts_cycles);
		/* Pools are merged by nanoseconds, and one cycle later may be the same one. */
		if (ring_thread.sharing)
			ring_thread.sharing = pool == RING_REQUESTS ? RING_SHARING : RING_TO_SHARE;
	}
	ring_thread.time = time > ring_thread.time ? time : ring_thread.time + 1;
	record = (struct ring_record *)(cursor->chunk->records + cursor->used);
	ring_prefetch((char *)record + RING_PREFETCH);
	ring_prefetch((char *)record + RING_PREFETCH + RING_LINE);
	record->id = id;
	record->time = ring_thread.time;
	return record;
}

/* Returns a record with room for size bytes, its header included, or NULL. */
RING_INLINE struct ring_record *ring_begin(enum ring_pool pool, uint16_t id, size_t size)
{
	if (__builtin_expect(ring_thread.busy, 0)) {
		ring_lose(pool);
		return NULL;
	}
	ring_set_busy(true);
	if (!ring_has_room(pool, size) && !ring_take_chunk(pool)) {
		ring_set_busy(false);
		return NULL;
	}
	return ring_stamp(pool, id, ring.counts_cycles);
}

/*
 * For a request's event. On x86-64 it makes no call, so its caller saves no registers.
 * After false, use ring_begin().
 */
RING_INLINE bool ring_begin_quickly(uint16_t id, size_t size, struct ring_record **record)
{
	if (__builtin_expect(ring_thread.busy || (RING_HAS_CYCLES && !ring.counts_cycles), 0))
		return false;
	ring_set_busy(true);
	if (!ring_has_room(RING_REQUESTS, size)) {
		ring_set_busy(false);
		return false;
	}
	*record = ring_stamp(RING_REQUESTS, id, RING_HAS_CYCLES);
	return true;
}

/* end is just past the record's last field. */
RING_INLINE void ring_commit(enum ring_pool pool, struct ring_record *record, const char *end)
{
	struct ring_cursor *cursor = &ring_thread.cursors[pool];
	uint32_t size = end - (char *)record;

	record->size = size;
	cursor->used += size;
	__atomic_store_n(&cursor->chunk->used, cursor->used, __ATOMIC_RELEASE);
	ring_set_busy(false);
}

RING_INLINE char *ring_put(char *at, const void *value, size_t size)
{
	memcpy(at, value, size);
	return at + size;
}

#endif
