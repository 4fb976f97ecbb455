// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "writers.h"

/* More at once than these are traced, but not waited for. */
#define MAX_WRITERS 4096
/* A signal handler that interrupted an event may never return. */
#define PATIENCE_MS 1000

/* Not in the threads' own storage, which a thread that ends by a raw system call would free. */
static struct entry {
	struct writer writer;
	bool taken;
} __attribute__((aligned(64))) entries[MAX_WRITERS];
/* Entries from this one on were never taken. */
static unsigned int used;

__thread struct writer *this_writer __attribute__((tls_model("initial-exec")));
static __thread struct writer unlisted __attribute__((tls_model("initial-exec")));
bool writers_stopped;

static pthread_key_t thread_exit_key;
/* Whose threads the list holds. 0 if there is no key. */
static pid_t process;

static void release(struct entry *entry)
{
	__atomic_store_n(&entry->writer.depth, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&entry->taken, false, __ATOMIC_RELEASE);
}

static void at_thread_exit(void *entry)
{
	this_writer = NULL;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	release(entry);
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

static struct writer *take_entry(void)
{
	for (unsigned int i = 0; process && i < MAX_WRITERS; i++) {
		__atomic_compare_exchange_n(&used, &(unsigned int){ i }, i + 1, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
		if (!__atomic_exchange_n(&entries[i].taken, true, __ATOMIC_SEQ_CST)) {
			pthread_setspecific(thread_exit_key, &entries[i]);
			return &entries[i].writer;
		}
	}
	return &unlisted;
}

struct writer *writers_join(void)
{
	int saved_errno = errno;
	struct writer *writer = take_entry();

	errno = saved_errno;
	writer->error = &errno;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	this_writer = writer;
	return writer;
}

static bool is_other(const struct entry *entry)
{
	return &entry->writer != this_writer && __atomic_load_n(&entry->taken, __ATOMIC_SEQ_CST);
}

void writers_after_fork_in_child(void)
{
	for (unsigned int i = 0; i < count_used(); i++)
		if (is_other(&entries[i]))
			release(&entries[i]);
	if (process)
		process = getpid();
}

static void stop_writers(int status, void *unused)
{
	bool ordered = false;
	int waited = 0;

	/* A child of a raw clone() has its parent's list, and one of vfork() its very memory. */
	if (process != getpid())
		return;
	__atomic_store_n(&writers_stopped, true, __ATOMIC_SEQ_CST);
	for (unsigned int i = 0; i < count_used(); i++) {
		if (!is_other(&entries[i]))
			continue;
		/* The barrier that each event leaves out. LTTng has registered for it. */
		if (!ordered)
			syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
		ordered = true;
		/* Unlike usleep(), this is no cancellation point. */
		while (__atomic_load_n(&entries[i].writer.depth, __ATOMIC_ACQUIRE) &&
		       waited++ < PATIENCE_MS)
			syscall(SYS_ppoll, NULL, 0, &(struct timespec){ .tv_nsec = 1000000 }, NULL,
				0);
	}
}

/* A handler that is registered this late runs after all destructors, which may call verbs. */
__attribute__((used)) void writers_fini(void)
{
	on_exit(stop_writers, NULL);
}
