// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "state.h"

#define SPINS 64
#define YIELDS 80
#define NAP_NS 100000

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

void *check_take(struct pool *pool)
{
	void *item = pool_take(pool);

	if (!item)
		FIRE(check_limited, "it ran out of memory");
	return item;
}
