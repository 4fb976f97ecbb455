// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "backend.h"

#define SUFFIX ".recorder"

static char *own_path;

/* Returns the descriptor that holds the lock, or -1. */
static int try_lock(const char *path, int flags)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600);

	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	close(fd);
	return -1;
}

void stale_claim(const char *folder, const char *session)
{
	own_path = g_strconcat(folder, "/", session, SUFFIX, NULL);
	/* Held until this process ends. */
	try_lock(own_path, O_CREAT);
}

void stale_disclaim(void)
{
	if (own_path)
		unlink(own_path);
}

void stale_sweep(const char *folder)
{
	g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
	const char *name;

	while (files && (name = g_dir_read_name(files))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *session = NULL;
		int fd = g_str_has_suffix(name, SUFFIX) ? try_lock(path, 0) : -1;

		if (fd < 0)
			continue;
		session = g_strndup(name, strlen(name) - strlen(SUFFIX));
		flight_unwatch(session);
		session_finish_stale(session);
		unlink(path);
		close(fd);
		recorder_say_busy();
	}
}
