/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the files of the checks share: locks, and memory that is never given back. */
#ifndef RDMA_TRACE_CHECK_STATE_H
#define RDMA_TRACE_CHECK_STATE_H

#include <sys/param.h>

#include "pool.h"
#include "check.h"
#include "verbs/wrap.h"

/* Set while a thread is in the checks. Its address names the thread. */
extern __thread bool in_check __attribute__((tls_model("initial-exec")));

/* Waits a little. Returns false in a child whose fork was not seen, where the wait would not end. */
bool check_back_off(unsigned int tries);

/* Only with in_check set, so that no signal handler waits for its own thread. */
static inline void spin_lock(bool *lock)
{
	for (unsigned int tries = 0; unlikely(__atomic_exchange_n(lock, true, __ATOMIC_ACQUIRE));)
		if (!check_back_off(tries++))
			return;
}

static inline void spin_unlock(bool *lock)
{
	__atomic_store_n(lock, false, __ATOMIC_RELEASE);
}

/* Guards the pools and the writing of the maps. The hooks never take it, so it may allocate. */
RDMA_TRACE_HIDDEN extern bool tables_lock;

/* pool_take(), which reports a lack of memory. A thread may still look at an item that was given back. */
void *check_take(struct pool *pool);

/* A map's key for a number within an owner. It may not be unique, so compare what is found. */
static inline uintptr_t key_of(uint64_t owner, uint32_t number)
{
	return (uintptr_t)(owner * UINT64_C(0x9e3779b97f4a7c15) + number) ?: 1;
}

/* Call in each new process. */
void state_begin(void);

#endif
