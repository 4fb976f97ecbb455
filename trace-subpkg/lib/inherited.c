// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A host with an LTTng of its own may fork without telling it. The child keeps
 * any lock that LTTng's threads held, and registering our events would wait on
 * that for ever. Such a child has the library but not the threads.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "library.h"

#define SUFFIX "-ust\n"

static bool is_lttng_thread(DIR *threads, const char *id)
{
	char path[32], name[32];
	ssize_t length;
	int fd;

	snprintf(path, sizeof(path), "%.16s/comm", id);
	fd = openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	length = read(fd, name, sizeof(name));
	close(fd);
	return length > 0 && memmem(name, length, SUFFIX, strlen(SUFFIX));
}

bool lttng_is_inherited(void)
{
	/* This also waits for a thread that is still loading it. */
	void *library = dlopen("liblttng-ust.so.1", RTLD_LAZY | RTLD_NOLOAD);
	const struct dirent *thread;
	bool running = false;
	DIR *threads;

	if (!library)
		return false;
	dlclose(library);
	threads = opendir("/proc/self/task");
	if (!threads)
		return false;
	while (!running && (thread = readdir(threads)))
		running = is_lttng_thread(threads, thread->d_name);
	closedir(threads);
	return !running;
}
