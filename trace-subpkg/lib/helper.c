// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A child that is made with no exit signal is hidden from wait(), but execve() gives it SIGCHLD
 * again. So the hidden child stays as it is, and the program is its child. Both share the host's
 * memory until then, as after vfork(): a copy would unshare the pages that an adapter has pinned.
 */
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helper.h"

/* For each child. The dynamic linker saves all vector registers there as it binds a call. */
#define STACK_SIZE ((size_t)64 * 1024)
#define NOT_RUN 127

struct launch {
	const char *path;
	char *const *environment;
	char *stacks;
};

/* -1 if it is not there. */
static long status_number(const char *path, const char *label)
{
	FILE *status = fopen(path, "re");
	long number = -1;
	char line[256];

	while (status && number < 0 && fgets(line, sizeof(line), status))
		if (!strncmp(line, label, strlen(label)))
			number = strtol(line + strlen(label), NULL, 10);
	if (status)
		fclose(status);
	return number;
}

/* Under the filters that the parent has too, this process was itself forked and executed. */
bool helper_is_safe(void)
{
	static const char own[] = "/proc/thread-self/status", count[] = "Seccomp_filters:";
	long filters, parent = status_number(own, "PPid:");
	char path[64];

	if (parent >= 0 && status_number(own, "Seccomp:") <= 0)
		return true;
	snprintf(path, sizeof(path), "/proc/%ld/status", parent);
	filters = status_number(own, count);
	return filters > 0 && filters == status_number(path, count);
}

/* By system call, here and below: a sanitizer's stand-ins would take the child for the host. */
static __attribute__((no_sanitize("address", "thread"))) int exit_status_of(pid_t child)
{
	int status = 0;

	if (child < 0 || syscall(SYS_wait4, child, &status, __WALL, NULL) != child)
		return NOT_RUN;
	return WIFEXITED(status) ? WEXITSTATUS(status) : NOT_RUN;
}

static __attribute__((no_sanitize("address", "thread"))) int execute(void *data)
{
	const struct launch *launch = data;
	const char *arguments[] = { launch->path, NULL };

	/* So that no complaint of the dynamic linker's reaches the host's output. */
	syscall(SYS_close, STDERR_FILENO);
	syscall(SYS_execve, launch->path, arguments, launch->environment);
	return NOT_RUN;
}

/* glibc's own, which no sanitizer stands in for. */
int __clone(int (*run)(void *data), void *stack, int flags, void *data, ...);

static __attribute__((no_sanitize("address", "thread"))) int be_hidden_child(void *data)
{
	/* Larger than the kernel's struct sigaction, in which all zeros is the default action. */
	static const uint64_t by_default[8];
	const struct launch *launch = data;

	/* If the host ignores SIGCHLD, the kernel would throw the exit status away. */
	syscall(SYS_rt_sigaction, SIGCHLD, by_default, NULL, _NSIG / 8);
	return exit_status_of(__clone(execute, launch->stacks + STACK_SIZE,
				      CLONE_VM | CLONE_VFORK | SIGCHLD, data));
}

int helper_run(const char *path, char *const environment[])
{
	struct launch launch = { .path = path, .environment = environment };
	uint64_t all[2] = { UINT64_MAX, UINT64_MAX }, before[2];
	int status;

	launch.stacks = mmap(NULL, 2 * STACK_SIZE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (launch.stacks == MAP_FAILED)
		return -1;
	/* No handler of the host's may run in a child, glibc's own included. */
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, all, before, _NSIG / 8);
	status = exit_status_of(__clone(be_hidden_child, launch.stacks + 2 * STACK_SIZE,
					CLONE_VM | CLONE_VFORK, &launch));
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, before, NULL, _NSIG / 8);
	munmap(launch.stacks, 2 * STACK_SIZE);
	return status == NOT_RUN ? -1 : status;
}
