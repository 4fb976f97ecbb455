// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tells whether an LTTng session daemon is running, without loading LTTng. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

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
static bool listens_in(const char *folder, const char *ends, const char *subfolder)
{
	/* The number is LTTng's protocol: 8 up to 2.14, and 11 from 2.15. */
	static const int protocols[] = { 8, 11 };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	size_t i;

	for (i = 0; folder && i < sizeof(protocols) / sizeof(protocols[0]); i++) {
		int length = snprintf(address.sun_path, sizeof(address.sun_path),
				      "%.*s%s/lttng-ust-sock-%d", (int)strcspn(folder, ends),
				      folder, subfolder, protocols[i]);

		if (length < (int)sizeof(address.sun_path) && is_bound(&address))
			return true;
	}
	return false;
}

bool lttng_daemon_is_running(void)
{
	return listens_in("/var/run/lttng", "", "") ||
	       listens_in(getenv("LTTNG_HOME") ?: getenv("HOME"), "", "/.lttng") ||
	       listens_in(getenv("LTTNG_UST_APP_PATH"), ":", "");
}
