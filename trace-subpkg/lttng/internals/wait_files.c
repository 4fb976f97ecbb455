// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * LTTng waits for a daemon on a page of a file. It would fork to make the file: the
 * host would get a SIGCHLD, and one that ignores those would not be traced.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../internals.h"

static const char no_room[] = "/dev/shm is full or cannot be written";
static const char planted[] = "one of /dev/shm/lttng-ust-wait-* is a link, or no plain file. "
			      "Remove it";

/* A file past the limit would earn the host a SIGXFSZ. */
static bool may_write(size_t size)
{
	struct rlimit limit;

	return !getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur >= size;
}

/* Reading a page for which /dev/shm has no room is a SIGBUS, but in the kernel an error. */
static bool page_is_readable(int fd, size_t size)
{
	static const struct timespec at_once;
	void *page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	bool readable;

	if (page == MAP_FAILED)
		return false;
	readable = !syscall(SYS_futex, page, FUTEX_WAIT, -1, &at_once) || errno != EFAULT;
	munmap(page, size);
	return readable;
}

static int open_wait_file(const char *path, mode_t mode)
{
	int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
	int fd = open(path, flags | O_RDWR | O_CREAT | O_EXCL, mode);

	if (fd >= 0) {
		fchmod(fd, mode);
		return fd;
	}
	fd = open(path, flags | O_RDWR);
	return fd >= 0 ? fd : open(path, flags | O_RDONLY);
}

static const char *make_wait_file(const char *path, mode_t mode)
{
	size_t size = sysconf(_SC_PAGESIZE);
	int fd = open_wait_file(path, mode);
	const char *obstacle = NULL;
	struct statx status;

	/* LTTng passes over another user's file. */
	if (fd < 0 && errno == EACCES)
		return NULL;
	if (fd < 0)
		return errno == ELOOP || errno == ENXIO ? planted : no_room;
	/* Any user may have put something under this name. fstat() would need glibc 2.33. */
	if (statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &status) || !S_ISREG(status.stx_mode) ||
	    status.stx_nlink > 1)
		obstacle = planted;
	else if ((!status.stx_size && (!may_write(size) || ftruncate(fd, size))) ||
		 !page_is_readable(fd, size))
		obstacle = no_room;
	close(fd);
	return obstacle;
}

static const char *make_in_app_path(const char *folders, int protocol)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%.*s/lttng-ust-wait-%d", (int)strcspn(folders, ":"), folders,
		 protocol);
	if (make_wait_file(path, 0666))
		return "LTTng's wait file cannot be made in the folder that LTTNG_UST_APP_PATH names";
	return NULL;
}

const char *internals_make_wait_files(const struct lttng_release *release)
{
	const char *app_path = release->has_app_path ? getenv("LTTNG_UST_APP_PATH") : NULL;
	/* A process that has changed its user listens only for root's daemon. */
	bool changed_user = getuid() != geteuid();
	const char *obstacle;
	char path[64];
	int length;

	if (app_path && !changed_user)
		return make_in_app_path(app_path, release->protocol);
	length = snprintf(path, sizeof(path), "/dev/shm/lttng-ust-wait-%d", release->protocol);
	obstacle = make_wait_file(path, 0666);
	if (obstacle || changed_user)
		return obstacle;
	snprintf(path + length, sizeof(path) - length, "-%u", getuid());
	return make_wait_file(path, 0640);
}
