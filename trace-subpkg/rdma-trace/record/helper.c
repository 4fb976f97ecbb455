// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <glib.h>

#include "helper.h"
#include "system/process.h"

/* So that `pkill -f` of rdma-trace, or of the command, reaches the foreground process alone. */
static void retitle(const char *title)
{
	size_t length = 0;
	g_autofree char *line = process_file(getpid(), "cmdline", &length);
	/* In a bundle, the dynamic linker's own arguments come first. */
	const char *own = line ? memmem(line, length, program_invocation_name,
					strlen(program_invocation_name) + 1) :
				 NULL;
	char *start = program_invocation_name - (own ? own - line : 0);

	memset(start, 0, length);
	g_strlcpy(start, title, length);
	prctl(PR_SET_NAME, title);
}

pid_t helper_fork(const char *title, int *fd)
{
	int ends[2], null;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	pid = fork();
	if (pid) {
		close(ends[1]);
		*fd = ends[0];
		return pid;
	}

	retitle(title);
	dup2(ends[1], STDERR_FILENO);
	null = open("/dev/null", O_RDWR);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	closefrom(STDERR_FILENO + 1);
	return 0;
}

sigset_t signal_set_of(int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	return set;
}

void signal_unblock(int number)
{
	sigset_t set = signal_set_of(number);

	sigprocmask(SIG_UNBLOCK, &set, NULL);
}
