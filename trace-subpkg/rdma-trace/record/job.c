// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder.h"
#include "helper.h"
#include "job.h"
#include "message.h"

static sigset_t held, callers_mask;
static sighandler_t callers_sigchld;
static int signals;

void job_hold_signals(void)
{
	/* The foreground process stops and continues with its process group. */
	static const int job_control[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT };
	size_t i;

	sigfillset(&held);
	for (i = 0; i < G_N_ELEMENTS(job_control); i++)
		sigdelset(&held, job_control[i]);
	sigprocmask(SIG_BLOCK, &held, &callers_mask);
	/* If SIGCHLD is ignored, the kernel discards the command's status. */
	callers_sigchld = signal(SIGCHLD, SIG_DFL);
	signals = signalfd(-1, &held, SFD_CLOEXEC);
}

static bool take_pending(const sigset_t *set)
{
	return sigtimedwait(set, NULL, &(struct timespec){}) > 0;
}

void job_release_signals(void)
{
	while (take_pending(&held))
		;
	close(signals);
	/* A closed standard error must not replace the command's status. */
	signal(SIGPIPE, SIG_IGN);
	sigprocmask(SIG_SETMASK, &callers_mask, NULL);
}

/*
 * A signal sent to the process group has reached the command already, and many
 * programs take a second one as "quit at once". Nothing in a signal tells how it
 * was sent, so a witness sits in the group and says whether it got it too. The
 * kernel signals a group's newest tracee first.
 */
static pid_t start_witness(int *fd)
{
	pid_t pid = helper_fork("rdma-signals", fd);
	int number;

	if (pid)
		return pid;
	while (read(STDERR_FILENO, &number, sizeof(number)) > 0) {
		sigset_t set = signal_set_of(number);
		bool seen = take_pending(&set);

		send(STDERR_FILENO, &seen, sizeof(seen), MSG_NOSIGNAL);
	}
	_exit(0);
}

static bool reached_the_group(int witness, int number)
{
	bool seen;

	return send(witness, &number, sizeof(number), MSG_NOSIGNAL) > 0 &&
	       read(witness, &seen, sizeof(seen)) > 0 && seen;
}

/* Returns 0 if only the recorder had something to read. */
static int next_signal(struct client *client)
{
	struct pollfd fds[] = { { signals, POLLIN }, { client->fd, POLLIN } };
	struct signalfd_siginfo info;

	poll(fds, G_N_ELEMENTS(fds), -1);
	if (fds[1].revents)
		client_read(client);
	if (!fds[0].revents || read(signals, &info, sizeof(info)) <= 0)
		return 0;
	/* Our own printing can raise SIGPIPE. That must not be passed on to the command. */
	return info.ssi_pid == (uint32_t)getpid() ? 0 : info.ssi_signo;
}

/* Returns the pid, or -1 with errno set. */
static pid_t start_command(char **command)
{
	int report[2], error = 0;
	pid_t pid;

	if (pipe2(report, O_CLOEXEC))
		return -1;
	pid = fork();
	if (!pid) {
		/* The one signal that the foreground process cannot pass on by itself. */
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGCHLD, callers_sigchld);
		sigprocmask(SIG_SETMASK, &callers_mask, NULL);
		execvp(command[0], command);
		_exit(write(report[1], &errno, sizeof(errno)) < 0);
	}
	if (pid < 0)
		error = errno;
	close(report[1]);
	if (read(report[0], &error, sizeof(error)) > 0)
		waitpid(pid, NULL, 0);
	close(report[0]);
	errno = error;
	return error ? -1 : pid;
}

int job_run(char **command, struct client *client, int *exit_status)
{
	pid_t pid = start_command(command), witness;
	int status, witness_fd = -1;

	if (pid < 0) {
		*exit_status = errno == ENOENT ? 127 : 126;
		complain("cannot run %s: %s", command[0], g_strerror(errno));
		return STATUS_NOT_RUN;
	}
	witness = start_witness(&witness_fd);
	while (!waitpid(pid, &status, WNOHANG)) {
		int number = next_signal(client);

		if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
			client_send(client, STATUS_INTERRUPTED);
		if (number && number != SIGCHLD &&
		    !(reached_the_group(witness_fd, number) && getpgid(pid) == getpgrp()))
			kill(pid, number);
	}
	close(witness_fd);
	if (witness > 0)
		waitpid(witness, NULL, 0);
	return status;
}

void job_wait_for_interrupt(struct client *client)
{
	int number = 0;

	while (client->fd >= 0 && number != SIGINT && number != SIGTERM && number != SIGQUIT &&
	       (number != SIGHUP || signal(SIGHUP, SIG_IGN) == SIG_IGN))
		number = next_signal(client);
}

int job_exit_like(int status)
{
	if (WIFEXITED(status))
		return WEXITSTATUS(status);

	/* A core of ours would overwrite the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	signal_unblock(WTERMSIG(status));
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
