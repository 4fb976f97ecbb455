// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

#include "file_threads.h"
#include "files.h"

/* A stream opens its next file before it closes the last, and libraries open some. */
#define SPARE_FILES 8

struct file_thread {
	GThread *thread;
	sem_t asked, done;
	/* NULL ends the thread. */
	void (*work)(void *data);
	void *data;
};

guint files_per_thread(void)
{
	g_autoptr(GPtrArray) open_files = folder_names("/proc/self/fd");
	rlim_t taken = SPARE_FILES + (open_files ? open_files->len : 0);
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur > taken ? MIN(limit.rlim_cur - taken, G_MAXINT) : 1;
}

static void *serve(void *data)
{
	struct file_thread *thread = data;

	for (;;) {
		TEMP_FAILURE_RETRY(sem_wait(&thread->asked));
		if (!thread->work)
			return NULL;
		thread->work(thread->data);
		sem_post(&thread->done);
	}
}

static void take_own_table(void *taken)
{
	bool done = !unshare(CLONE_FILES);

#ifdef CLOSE_RANGE_UNSHARE
	/* Containers forbid unshare(), but allow this. The range is empty. */
	done = done || !close_range(~0U, ~0U, CLOSE_RANGE_UNSHARE);
#endif
	*(bool *)taken = done;
}

struct file_thread *file_thread_new(void)
{
	struct file_thread *thread = g_new0(struct file_thread, 1);
	bool taken = false;

	sem_init(&thread->asked, 0, 0);
	sem_init(&thread->done, 0, 0);
	thread->thread = g_thread_try_new("files", serve, thread, NULL);
	if (thread->thread)
		file_thread_run(thread, take_own_table, &taken);
	if (taken)
		return thread;
	file_thread_free(thread);
	return NULL;
}

void file_thread_run(struct file_thread *thread, void (*work)(void *data), void *data)
{
	if (!thread) {
		work(data);
		return;
	}
	thread->work = work;
	thread->data = data;
	sem_post(&thread->asked);
	TEMP_FAILURE_RETRY(sem_wait(&thread->done));
}

void file_thread_free(struct file_thread *thread)
{
	if (thread->thread) {
		thread->work = NULL;
		sem_post(&thread->asked);
		g_thread_join(thread->thread);
	}
	sem_destroy(&thread->asked);
	sem_destroy(&thread->done);
	g_free(thread);
}
