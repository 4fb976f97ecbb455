// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "environment.h"
#include "process.h"

/* Counted, because either the thread or its caller may be the last to go. */
struct environment_read {
	pid_t pid;
	GMutex lock;
	GCond done;
	enum environment_state state;
	GString *block;
};

char **environment_split(const char *block, size_t length)
{
	GPtrArray *variables = g_ptr_array_new();

	for (size_t at = 0; at < length; at += strlen(block + at) + 1)
		if (block[at] != '=' && strchr(block + at, '='))
			g_ptr_array_add(variables, g_strdup(block + at));
	g_ptr_array_add(variables, NULL);
	return (char **)g_ptr_array_free(variables, FALSE);
}

static enum environment_state read_block(pid_t pid, GString *block)
{
	g_autofree char *path = process_path(pid, "environ");
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *last_end;
	char piece[4096];
	ssize_t got;

	if (fd < 0)
		return ENVIRONMENT_UNREADABLE;
	while ((got = read(fd, piece, sizeof(piece))) > 0 && block->len < ENVIRONMENT_MAX_BYTES)
		g_string_append_len(block, piece, got);
	close(fd);
	if (!got)
		return ENVIRONMENT_WHOLE;

	/* Half a value would pass for a whole one. */
	last_end = memrchr(block->str, 0, block->len);
	g_string_truncate(block, last_end ? last_end - block->str : 0);
	return block->len || got > 0 ? ENVIRONMENT_CUT : ENVIRONMENT_UNREADABLE;
}

static void clear(void *data)
{
	struct environment_read *read = data;

	g_mutex_clear(&read->lock);
	g_cond_clear(&read->done);
	if (read->block)
		g_string_free(read->block, TRUE);
}

void environment_end(struct environment_read *read)
{
	g_atomic_rc_box_release_full(read, clear);
}

static void *run(void *data)
{
	struct environment_read *read = data;
	GString *block = g_string_new(NULL);
	enum environment_state state = read_block(read->pid, block);

	g_mutex_lock(&read->lock);
	read->block = block;
	read->state = state;
	g_cond_signal(&read->done);
	g_mutex_unlock(&read->lock);
	environment_end(read);
	return NULL;
}

struct environment_read *environment_start(pid_t pid)
{
	struct environment_read *read = g_atomic_rc_box_new0(struct environment_read);
	sigset_t all, before;
	GThread *thread;

	read->pid = pid;
	read->state = ENVIRONMENT_BLOCKED;
	g_mutex_init(&read->lock);
	g_cond_init(&read->done);

	/* A signal that went to a blocked thread would not be handled. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	thread = g_thread_try_new("environment", run, g_atomic_rc_box_acquire(read), NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	if (thread) {
		g_thread_unref(thread);
	} else {
		read->state = ENVIRONMENT_UNREADABLE;
		environment_end(read);
	}
	return read;
}

enum environment_state environment_wait(struct environment_read *read, int64_t deadline,
					char ***variables)
{
	g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&read->lock);

	while (read->state == ENVIRONMENT_BLOCKED)
		if (!g_cond_wait_until(&read->done, &read->lock, deadline))
			return ENVIRONMENT_BLOCKED;
	*variables = read->block ? environment_split(read->block->str, read->block->len) :
				   g_new0(char *, 1);
	return read->state;
}
