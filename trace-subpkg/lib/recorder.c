// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Talks to the `rdma-trace record` that started this process. LTTng can limit a
 * session to some pids, but cannot follow children, so each process says hello.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "library.h"

/* No longer than LTTng itself waits for a daemon that has stopped. */
#define PATIENCE_SECONDS 3

static int connect_to_recorder(int flags)
{
	static const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	const char *name = getenv("RDMA_CORE_TRACE_RECORDER");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t length = name ? strlen(name) : 0;
	int fd;

	if (!length || length >= sizeof(address.sun_path))
		return -1;
	memcpy(address.sun_path, name, length + 1);
	if (name[0] == '@')
		address.sun_path[0] = 0;

	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
	if (fd < 0)
		return -1;
	if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) ||
	    connect(fd, (const void *)&address, offsetof(struct sockaddr_un, sun_path) + length)) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool say(int fd, const char *word, const char *separator, const char *text)
{
	char line[512];

	snprintf(line, sizeof(line), "%s %d%s%.400s\n", word, getpid(), separator, text);
	return send(fd, line, strlen(line), MSG_NOSIGNAL) > 0;
}

void recorder_join(void)
{
	int fd = connect_to_recorder(0);
	/* Bounded, because each signal starts the wait afresh. */
	int interruptions = 100;
	char answer;

	if (fd < 0)
		return;
	if (say(fd, "join", "", ""))
		while (recv(fd, &answer, 1, 0) < 0 && errno == EINTR && --interruptions)
			;
	close(fd);
}

void recorder_untraced(const char *why)
{
	int fd = connect_to_recorder(SOCK_NONBLOCK);

	if (fd < 0)
		return;
	say(fd, "untraced", " ", why);
	close(fd);
}
