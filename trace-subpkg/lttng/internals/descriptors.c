// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Keeps LTTng's descriptors out of the host's way. A host that calls closefrom()
 * closes them too. LTTng would then write to and close whatever gets their
 * numbers next, and abort where a close fails. So they get high numbers, which
 * the host is unlikely to reach, and one that has gone is replaced by a dummy
 * before LTTng can close it.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptors.h"

/* ibsim's library takes every number from 1024 for its own, and crashes on ours. */
#define HIGHEST_FLOOR 640
/* LTTng has one for each CPU and channel. Any more are moved, but not watched. */
#define MAX_WATCHED 4096

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct pollfd watched[MAX_WATCHED];
static struct identity {
	dev_t device;
	ino_t inode;
} identities[MAX_WATCHED];
static unsigned int count;

static struct identity identify(int fd)
{
	struct stat status = {};

	fstat(fd, &status);
	return (struct identity){ status.st_dev, status.st_ino };
}

/* Unlike dup2(), this cannot take a number from another thread. */
static int move(int fd, int floor)
{
	int moved = fd >= floor ? fd : fcntl(fd, F_DUPFD_CLOEXEC, floor);

	if (moved >= 0 && moved != fd)
		close(fd);
	return moved;
}

static int move_high(int fd)
{
	int floor = MIN(getdtablesize() / 8 * 7, HIGHEST_FLOOR);

	for (; floor > STDERR_FILENO; floor = floor / 4 * 3) {
		int moved = move(fd, floor);

		if (moved >= 0)
			return moved;
	}
	return fd;
}

static void plug(int number)
{
	int dummy = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	int moved = dummy < 0 ? -1 : move(dummy, number);

	if (dummy >= 0 && moved != number)
		close(moved < 0 ? dummy : moved);
}

static void plug_holes(void)
{
	unsigned int i;

	if (!count || poll(watched, count, 0) <= 0)
		return;
	for (i = 0; i < count; i++)
		if (watched[i].revents & POLLNVAL)
			plug(watched[i].fd);
}

void descriptors_lock(void)
{
	int saved_errno = errno;
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&lock);
	plug_holes();
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
}

void descriptors_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

int descriptors_add(int fd)
{
	fd = move_high(fd);
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	if (count < MAX_WATCHED) {
		watched[count] = (struct pollfd){ .fd = fd };
		identities[count++] = identify(fd);
	}
	return fd;
}

void descriptors_remove(int fd)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		if (watched[i].fd == fd) {
			watched[i] = watched[--count];
			identities[i] = identities[count];
			return;
		}
}

/*
 * Otherwise a child that outlives its parent keeps the parent's connection
 * open, and the daemon waits for answers on it. The lock was not held over the
 * fork, because LTTng holds it while it waits for the daemon.
 */
void descriptors_close_in_child(void)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	for (; count; count--) {
		struct identity now = identify(watched[count - 1].fd);

		if (now.device == identities[count - 1].device &&
		    now.inode == identities[count - 1].inode)
			close(watched[count - 1].fd);
	}
	lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	pthread_setcancelstate(cancel_state, NULL);
}
