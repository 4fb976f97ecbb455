// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Not a pthread mutex, which cannot tell a signal handler whether its thread holds it. */
#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lock.h"

#define YIELDS 16
#define NAP_NS 100000
/* About a second. */
#define FORK_PATIENCE_NAPS 10000
#define BRIEF_NAPS 200

/* Its address names the thread. */
static __thread struct thread {
	/* Forks that began while it held the lock already. */
	unsigned int nested_forks;
} self __attribute__((tls_model("initial-exec")));

static struct thread *owner;
/* The process that is forking, while it holds the lock. */
static pid_t forker;

static bool try_lock(void)
{
	struct thread *nobody = NULL;

	return __atomic_compare_exchange_n(&owner, &nobody, &self, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

/* A nap lets a holder of lower priority run, which a yield does not. */
static void back_off(unsigned int tries)
{
	int saved_errno = errno;

	if (tries < YIELDS)
		sched_yield();
	else
		syscall(SYS_ppoll, NULL, 0, &(struct timespec){ .tv_nsec = NAP_NS }, NULL, 0);
	errno = saved_errno;
}

void objects_lock(void)
{
	for (unsigned int tries = 0; !try_lock(); tries++)
		back_off(tries);
}

void objects_unlock(void)
{
	__atomic_store_n(&owner, NULL, __ATOMIC_RELEASE);
}

bool objects_locked_here(void)
{
	return __atomic_load_n(&owner, __ATOMIC_RELAXED) == &self;
}

/*
 * A host whose own fork handlers call LTTng's may be waiting for a state dump,
 * in the parent or in the child, while ours hold the lock.
 */
bool objects_lock_unless_forking(void)
{
	for (unsigned int tries = 0; !try_lock(); tries++) {
		pid_t holder = __atomic_load_n(&forker, __ATOMIC_RELAXED);

		if (holder && (holder != getpid() || tries > FORK_PATIENCE_NAPS))
			return false;
		back_off(tries);
	}
	return true;
}

bool objects_lock_briefly(void)
{
	for (unsigned int tries = 0; !try_lock(); tries++) {
		if (objects_locked_here() || tries > BRIEF_NAPS)
			return false;
		back_off(tries);
	}
	return true;
}

void objects_before_fork(void)
{
	if (objects_locked_here())
		self.nested_forks++;
	else
		objects_lock();
	__atomic_store_n(&forker, getpid(), __ATOMIC_RELAXED);
}

void objects_after_fork(void)
{
	__atomic_store_n(&forker, 0, __ATOMIC_RELAXED);
	if (self.nested_forks)
		self.nested_forks--;
	else
		objects_unlock();
}
