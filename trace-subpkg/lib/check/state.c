// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pages.h"
#include "state.h"

#define SPINS 64
#define YIELDS 80
#define NAP_NS 100000
#define POOL_STEP (64 << 10)

struct check_state check_state;
__thread bool in_check __attribute__((tls_model("initial-exec")));
__thread struct moment post_start __attribute__((tls_model("initial-exec")));
bool tables_lock;
static pid_t owner;

void state_begin(void)
{
	owner = getpid();
	tables_lock = false;
}

void check_stop(void)
{
	__atomic_store_n(&check_state.is_on, false, __ATOMIC_RELAXED);
}

bool check_back_off(unsigned int tries)
{
	if (tries < SPINS)
		return true;
	if (tries < YIELDS)
		sched_yield();
	else
		syscall(SYS_ppoll, NULL, 0, &(struct timespec){ .tv_nsec = NAP_NS }, NULL, 0);
	return getpid() == owner;
}

void pool_give(struct pool *pool, void *item)
{
	*(void **)item = pool->spare;
	pool->spare = item;
}

void *pool_take(struct pool *pool)
{
	size_t step = MAX(POOL_STEP, pool->size);
	char *more = pool->spare ? NULL : map_private(step);
	void *item;

	for (size_t at = 0; more && at + pool->size <= step; at += pool->size)
		pool_give(pool, more + at);
	item = pool->spare;
	if (item)
		pool->spare = *(void **)item;
	else
		FIRE(check_limited, "it ran out of memory");
	return item;
}
