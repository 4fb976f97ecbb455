// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Talks to the `rdma-trace record` that records this process. Each line is a
 * connection of its own, so no descriptor stays: record/tracees.h lists them.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <libibverbs/trace_shim.h>
#include <trace-subpkg/abi/attachment.h>
#include <trace-subpkg/abi/ring.h>

#include "library.h"

/* No longer than LTTng itself waits for a daemon that has stopped. */
#define JOIN_PATIENCE_SECONDS 3
/* Hundreds of recorders may be starting at once, and without an answer there is no trace. */
#define RING_PATIENCE_SECONDS 10
/* The program did not ask for this, and may be in its data path. */
#define ATTACH_PATIENCE_SECONDS 1

/* Kept, because a child that speaks later may have a cleared environment, or be in a handler. */
static struct sockaddr_un address = { .sun_family = AF_UNIX };
static socklen_t address_size;
static bool has_ring;

void recorder_set_address(const char *name)
{
	size_t length = name ? strlen(name) : 0;

	if (!length || length >= sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, name, length + 1);
	if (name[0] == '@')
		address.sun_path[0] = 0;
	address_size = offsetof(struct sockaddr_un, sun_path) + length;
}

void recorder_prepare(void)
{
	const char *name = getenv(RING_VARIABLE);

	has_ring = name && *name;
	recorder_set_address(has_ring ? name : getenv("RDMA_CORE_TRACE_RECORDER"));
}

bool recorder_has_ring(void)
{
	return has_ring;
}

/* Never waits. Returns the connection, or -1 with errno set. */
static int say(const char *word, const char *text)
{
	char line[512];
	int fd, error;

	errno = ECONNREFUSED;
	fd = address_size ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
	if (fd < 0)
		return -1;
	snprintf(line, sizeof(line), RING_MAGIC " %s %d%s%.400s\n", word, getpid(),
		 *text ? " " : "", text);
	if (!connect(fd, (const void *)&address, address_size) &&
	    send(fd, line, strlen(line), MSG_NOSIGNAL) > 0)
		return fd;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

static bool tell(const char *word, const char *text)
{
	int cancel_state, fd;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fd = say(word, text);
	if (fd >= 0)
		close(fd);
	pthread_setcancelstate(cancel_state, NULL);
	return fd >= 0;
}

/* A signal does not start the wait afresh. */
static bool is_answered(int fd, int seconds)
{
	int64_t deadline = rdma_trace_now() / 1000000 + seconds * 1000, left;
	struct pollfd recorder = { .fd = fd, .events = POLLIN };

	while ((left = deadline - rdma_trace_now() / 1000000) > 0)
		if (poll(&recorder, 1, (int)left) > 0)
			return true;
	return false;
}

void recorder_join(void)
{
	int fd = recorder_has_ring() ? -1 : say("join", "");
	char answer;

	if (fd < 0)
		return;
	if (is_answered(fd, JOIN_PATIENCE_SECONDS))
		(void)!recv(fd, &answer, 1, 0);
	close(fd);
}

static int receive_descriptor(int socket, const uint8_t *key, uint64_t *room)
{
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8)));
	struct ring_grant grant = {};
	struct msghdr message = { .msg_iov = &(struct iovec){ &grant, sizeof(grant) },
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	const struct cmsghdr *rights;
	int fd = -1;

	if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) <= 0)
		return -1;
	rights = CMSG_FIRSTHDR(&message);
	if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof(fd)))
		memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
	else if (message.msg_flags & MSG_CTRUNC)
		errno = EMFILE;
	if (fd >= 0 && key && memcmp(grant.key, key, sizeof(grant.key)) != 0) {
		close(fd);
		return -1;
	}
	*room = grant.room;
	return fd;
}

int recorder_get_ring(const uint8_t *key, uint64_t *room, const char **why)
{
	int connection = say("ring", ""), fd = -1;

	*why = "`rdma-trace record` has ended, or is on another host or network namespace";
	if (connection >= 0 &&
	    !is_answered(connection, key ? ATTACH_PATIENCE_SECONDS : RING_PATIENCE_SECONDS))
		*why = "`rdma-trace record` did not answer";
	else if (connection >= 0)
		fd = receive_descriptor(connection, key, room);
	if (fd < 0 && (errno == EMFILE || errno == ENFILE))
		*why = "too few descriptors are free. Raise the limit with ulimit -n";
	if (connection >= 0)
		close(connection);
	return fd;
}

void recorder_announce_writer(uint32_t writer)
{
	char name[16] = "", text[64];

	prctl(PR_GET_NAME, name);
	/* AT_RANDOM's address tells the recorder of an exec. Two copies of this library share it. */
	snprintf(text, sizeof(text), "%u %u %s", writer, (uint32_t)(getauxval(AT_RANDOM) % 65521),
		 name);
	tell("writer", text);
}

bool recorder_untraced(const char *why)
{
	return tell("untraced", why);
}
