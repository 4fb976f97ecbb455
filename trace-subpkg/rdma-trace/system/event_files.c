// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "event_files.h"
#include "process.h"

#define EVENT_FILE "anon_inode:[infinibandevent]"
#define EPOLL_FILE "anon_inode:[eventpoll]"

/* Cuts a longer one short, as only the two above matter. */
struct link {
	char text[sizeof(EVENT_FILE) + 1];
};

static struct link link_of(pid_t pid, int fd)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", pid, fd);
	struct link link = {};

	(void)!readlink(path, link.text, sizeof(link.text) - 1);
	return link;
}

/* Of int: the names in a folder of the process. */
static GArray *numbers_in(pid_t pid, const char *folder)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, folder);
	g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
	GArray *numbers = g_array_new(false, false, sizeof(int));
	const char *name;

	while (entries && (name = g_dir_read_name(entries)))
		g_array_append_vals(numbers, &(int){ (int)g_ascii_strtoll(name, NULL, 10) }, 1);
	return numbers;
}

/* To poll a copy of the descriptor takes nothing from it, and no edge from the process's epoll. */
static void find_unread(pid_t pid, GArray *files)
{
#ifdef SYS_pidfd_getfd
	int process = (int)syscall(SYS_pidfd_open, pid, 0);

	if (process < 0)
		return;
	for (guint i = 0; i < files->len; i++) {
		struct event_file *file = &g_array_index(files, struct event_file, i);
		struct pollfd copy = { (int)syscall(SYS_pidfd_getfd, process, file->fd, 0),
				       POLLIN };

		if (copy.fd < 0)
			continue;
		/* The number may have been used again since it was listed. */
		file->is_unread = !strcmp(link_of(getpid(), copy.fd).text, EVENT_FILE) &&
				  poll(&copy, 1, 0) > 0 && copy.revents == POLLIN;
		close(copy.fd);
	}
	close(process);
#endif
}

static void mark_awaited(pid_t pid, int epoll, GArray *files)
{
	g_autofree char *name = g_strdup_printf("fdinfo/%d", epoll);
	g_autofree char *info = process_file(pid, name, NULL);

	for (const char *at = info; at && (at = strstr(at, "\ntfd:"));) {
		int64_t fd = g_ascii_strtoll(at += strlen("\ntfd:"), NULL, 10);

		for (guint i = 0; i < files->len; i++)
			if (g_array_index(files, struct event_file, i).fd == fd)
				g_array_index(files, struct event_file, i).is_awaited = true;
	}
}

static char *thread_file(pid_t pid, pid_t thread, const char *file)
{
	g_autofree char *name = g_strdup_printf("task/%d/%s", thread, file);

	return process_file(pid, name, NULL);
}

static void find_awaited(pid_t pid, pid_t thread, const GArray *epolls, GArray *files)
{
	g_autofree char *wchan = thread_file(pid, thread, "wchan"), *call = NULL;
	const char *argument;

	if (!wchan || (!strstr(wchan, "ep_poll") && !strstr(wchan, "epoll_")))
		return;
	call = thread_file(pid, thread, "syscall");
	argument = call ? strchr(call, ' ') : NULL;
	if (argument)
		mark_awaited(pid, (int)g_ascii_strtoll(argument, NULL, 16), files);
	/* Without the right to see the call, the set is known only if there is just one. */
	else if (epolls->len == 1)
		mark_awaited(pid, g_array_index(epolls, int, 0), files);
}

GArray *event_files_of(pid_t pid)
{
	GArray *files = g_array_new(false, false, sizeof(struct event_file));
	g_autoptr(GArray) epolls = g_array_new(false, false, sizeof(int));
	pid_t live = process_live_thread(pid);
	g_autoptr(GArray) fds = numbers_in(live, "fd"), threads = NULL;

	for (guint i = 0; i < fds->len; i++) {
		int fd = g_array_index(fds, int, i);
		struct link link = link_of(live, fd);

		if (!strcmp(link.text, EVENT_FILE))
			g_array_append_vals(files, &(struct event_file){ fd }, 1);
		else if (!strcmp(link.text, EPOLL_FILE))
			g_array_append_val(epolls, fd);
	}
	if (!files->len)
		return files;
	find_unread(pid, files);
	threads = epolls->len ? numbers_in(pid, "task") : NULL;
	for (guint i = 0; threads && i < threads->len; i++)
		find_awaited(pid, g_array_index(threads, int, i), epolls, files);
	return files;
}
