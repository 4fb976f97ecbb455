// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells whether an LTTng session daemon is running, without loading LTTng. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <trace-subpkg/lttng/internals.h>

#include "library.h"

typedef bool socket_test(const struct sockaddr_un *address);

static bool exists(const struct sockaddr_un *address)
{
	return !access(address->sun_path, F_OK);
}

/*
 * A killed daemon leaves its socket behind. Connecting with the wrong type of
 * socket tells the two apart, and neither blocks nor disturbs the daemon.
 */
static bool is_bound(const struct sockaddr_un *address)
{
	bool bound;
	int fd;

	if (!exists(address))
		return false;
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return false;
	bound = connect(fd, (const void *)address, sizeof(*address)) && errno == EPROTOTYPE;
	close(fd);
	return bound;
}

/* The folder's name ends before any of the characters in ends. */
static bool listens_in(const char *folder, const char *ends, const char *subfolder, int protocol,
		       socket_test *test)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int length;

	if (!folder)
		return false;
	length = snprintf(address.sun_path, sizeof(address.sun_path), "%.*s%s/lttng-ust-sock-%d",
			  (int)strcspn(folder, ends), folder, subfolder, protocol);
	return length < (int)sizeof(address.sun_path) && test(&address);
}

static bool serves(const struct lttng_release *release, socket_test *test)
{
	const char *app_path = release->has_app_path ? getenv("LTTNG_UST_APP_PATH") : NULL;
	const char *home = getenv("LTTNG_HOME") ?: getenv("HOME");

	if (app_path)
		return listens_in(app_path, ":", "", release->protocol, test);
	return listens_in("/var/run/lttng", "", "", release->protocol, test) ||
	       listens_in(home, "", "/.lttng", release->protocol, test);
}

static bool serves_any(socket_test *test)
{
	const struct lttng_release *release;

	for (release = tested_releases; release->name; release++)
		if (serves(release, test))
			return true;
	return false;
}

bool lttng_daemon_has_socket(void)
{
	return serves_any(exists);
}

bool lttng_daemon_is_running(void)
{
	return serves_any(is_bound);
}
