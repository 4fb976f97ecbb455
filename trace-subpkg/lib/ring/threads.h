/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The threads that write to a ring, so that it can be unmapped once none is in the middle of
 * an event. An event pays nothing for this: the barrier is on the side that unmaps.
 *
 *	writer				unmapper
 *	store `busy`			store RING_LEFT
 *	load the writer's number	membarrier()
 *					load each `busy`
 */
#ifndef RDMA_TRACE_RING_THREADS_H
#define RDMA_TRACE_RING_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#define RING_MAX_THREADS 4096

/* All zeros is an empty list. */
struct ring_threads {
	/* Threads with no entry that may write. While there is one, nothing is unmapped. */
	uint32_t unlisted;
	/* Entries from this one on were never used. */
	uint32_t used;
	const bool *busy[RING_MAX_THREADS];
};

/* A thread's own. */
struct ring_listing {
	uint16_t index;
	bool is_unlisted;
	/* Its last destructor may have run, so nothing would take it off the list again. */
	bool is_exiting;
};

/* Returns whether the thread is new. It is then to be removed when it ends. */
bool ring_threads_add(struct ring_threads *threads, struct ring_listing *listing, const bool *busy);
void ring_threads_remove(struct ring_threads *threads, struct ring_listing *listing,
			 const bool *busy);
/* In a forked child. */
void ring_threads_forget(struct ring_threads *threads);
/* For one thread at a time. If true, no thread is in an event that began before the call. */
bool ring_threads_are_idle(struct ring_threads *threads, const bool *own_busy);

#endif
