// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "writers.h"

/* More at once than these are traced, but not waited for. */
#define MAX_WRITERS 4096
/* A signal handler that interrupted an event may never return. */
#define PATIENCE_MS 1000

/* Not in the threads' own storage, which a thread that ends by a raw system call would free. */
static struct writer {
	unsigned int depth;
	bool taken;
} __attribute__((aligned(64))) writers[MAX_WRITERS];
/* Entries from this one on were never taken. */
static unsigned int used;

__thread unsigned int *writer_depth __attribute__((tls_model("initial-exec")));
static __thread unsigned int unlisted_depth __attribute__((tls_model("initial-exec")));
bool writers_stopped;

static pthread_key_t thread_exit_key;
/* Whose threads the list holds. 0 if there is no key. */
static pid_t process;

static void release(struct writer *writer)
{
	__atomic_store_n(&writer->depth, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&writer->taken, false, __ATOMIC_RELEASE);
}

static void at_thread_exit(void *writer)
{
	writer_depth = NULL;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	release(writer);
}

static __attribute__((constructor)) void prepare(void)
{
	if (!pthread_key_create(&thread_exit_key, at_thread_exit))
		process = getpid();
}

static unsigned int count_used(void)
{
	return __atomic_load_n(&used, __ATOMIC_SEQ_CST);
}

unsigned int *writers_join(void)
{
	for (unsigned int i = 0; process && i < MAX_WRITERS; i++) {
		struct writer *writer = &writers[i];

		__atomic_compare_exchange_n(&used, &(unsigned int){ i }, i + 1, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
		if (!__atomic_exchange_n(&writer->taken, true, __ATOMIC_SEQ_CST)) {
			pthread_setspecific(thread_exit_key, writer);
			return writer_depth = &writer->depth;
		}
	}
	return writer_depth = &unlisted_depth;
}

static bool is_other(const struct writer *writer)
{
	return &writer->depth != writer_depth && __atomic_load_n(&writer->taken, __ATOMIC_SEQ_CST);
}

void writers_after_fork_in_child(void)
{
	for (unsigned int i = 0; i < count_used(); i++)
		if (is_other(&writers[i]))
			release(&writers[i]);
	if (process)
		process = getpid();
}

void writers_stop(void)
{
	bool ordered = false;
	int waited = 0;

	/* A child of a raw clone() has its parent's list, and one of vfork() its very memory. */
	if (process != getpid())
		return;
	__atomic_store_n(&writers_stopped, true, __ATOMIC_SEQ_CST);
	for (unsigned int i = 0; i < count_used(); i++) {
		if (!is_other(&writers[i]))
			continue;
		/* The barrier that each event leaves out. LTTng has registered for it. */
		if (!ordered)
			syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
		ordered = true;
		/* Unlike usleep(), this is no cancellation point. */
		while (__atomic_load_n(&writers[i].depth, __ATOMIC_ACQUIRE) &&
		       waited++ < PATIENCE_MS)
			syscall(SYS_ppoll, NULL, 0, &(struct timespec){ .tv_nsec = 1000000 }, NULL,
				0);
	}
}
