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

/*
 * A killed daemon leaves its socket behind. Connecting with the wrong type of
 * socket tells the two apart, and neither blocks nor disturbs the daemon.
 */
static bool is_bound(const struct sockaddr_un *address)
{
	bool bound;
	int fd;

	if (access(address->sun_path, F_OK))
		return false;
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return false;
	bound = connect(fd, (const void *)address, sizeof(*address)) && errno == EPROTOTYPE;
	close(fd);
	return bound;
}

/* The folder's name ends before any of the characters in ends. */
static bool listens_in(const char *folder, const char *ends, const char *subfolder, int protocol)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int length;

	if (!folder)
		return false;
	length = snprintf(address.sun_path, sizeof(address.sun_path), "%.*s%s/lttng-ust-sock-%d",
			  (int)strcspn(folder, ends), folder, subfolder, protocol);
	return length < (int)sizeof(address.sun_path) && is_bound(&address);
}

bool lttng_daemon_serves(const struct lttng_release *release)
{
	const char *app_path = release->has_app_path ? getenv("LTTNG_UST_APP_PATH") : NULL;

	if (app_path)
		return listens_in(app_path, ":", "", release->protocol);
	return listens_in("/var/run/lttng", "", "", release->protocol) ||
	       listens_in(getenv("LTTNG_HOME") ?: getenv("HOME"), "", "/.lttng", release->protocol);
}

bool lttng_daemon_is_running(void)
{
	const struct lttng_release *release;

	for (release = tested_releases; release->name; release++)
		if (lttng_daemon_serves(release))
			return true;
	return false;
}
