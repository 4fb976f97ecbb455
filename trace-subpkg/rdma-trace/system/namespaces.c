// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "namespaces.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib.h>

#define STACK_SIZE ((size_t)256 * 1024)

struct visit {
	int network, owner;
	int (*make)(void *data);
	void *data;
	int result, error;
};

static bool shares_network(int folder)
{
	struct stat ours, theirs;

	return stat("/proc/self/ns/net", &ours) ||
	       (!fstatat(folder, "ns/net", &theirs, 0) && ours.st_ino == theirs.st_ino);
}

/* Without root, a user has power over the network of a container only from its user namespace. */
static int visit(void *data)
{
	struct visit *v = data;

	if (!setns(v->network, CLONE_NEWNET) ||
	    (!setns(v->owner, CLONE_NEWUSER) && !setns(v->network, CLONE_NEWNET))) {
		v->result = v->make(v->data);
		v->error = errno;
	}
	return 0;
}

int in_network_of(int folder, int (*make)(void *data), void *data)
{
	struct visit v = { .make = make, .data = data, .result = -1, .error = EPERM };
	g_autofree char *stack = NULL;
	sigset_t all, before;
	pid_t child;

	if (shares_network(folder))
		return make(data);
	v.network = openat(folder, "ns/net", O_RDONLY | O_CLOEXEC);
	if (v.network < 0)
		return -1;
	v.owner = ioctl(v.network, NS_GET_USERNS);
	stack = g_malloc(STACK_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	/* Only a process with one thread may enter a user namespace, and there is no way back. */
	child = clone(visit, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | CLONE_FILES, &v);
	if (child > 0)
		waitpid(child, NULL, __WCLONE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(v.network);
	close(v.owner);
	errno = v.error;
	return v.result;
}
