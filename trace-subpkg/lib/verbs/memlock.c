// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/capability.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "memlock.h"
#include "own_memory.h"
#include "wrap.h"

/* The kernel gives the first user namespace this inode. */
#define FIRST_USER_NAMESPACE "user:[4026531837]"

int64_t pinned_bytes(void)
{
	KEEP_ERRNO;
	static const char label[] = "\nVmPin:";
	char status[2048];
	const char *line;
	ssize_t length = -1;
	int cancel_state;
	int fd;

	/* A verb that makes an object is no cancellation point, and must not become one. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	fd = open(OWN_PROC "/status", O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, status, sizeof(status) - 1);
		close(fd);
	}
	pthread_setcancelstate(cancel_state, NULL);
	if (length < 0)
		return RDMA_ABSENT;

	status[length] = 0;
	line = strstr(status, label);
	if (!line || !strchr(line + 1, '\n'))
		return RDMA_ABSENT;
	return strtoll(line + strlen(label), NULL, 10) * 1024;
}

int32_t memlock_exempt(void)
{
	KEEP_ERRNO;
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	char space[32] = "";

	/* Capabilities in any other, as in a rootless container, do not lift the limit. */
	if (readlink(OWN_PROC "/ns/user", space, sizeof(space) - 1) > 0 &&
	    strcmp(space, FIRST_USER_NAMESPACE) != 0)
		return 0;
	if (syscall(SYS_capget, &header, sets))
		return RDMA_ABSENT;
	return !!(sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK));
}

int64_t memlock_limit(void)
{
	KEEP_ERRNO;
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return RDMA_ABSENT;
	return (int64_t)limit.rlim_cur;
}
