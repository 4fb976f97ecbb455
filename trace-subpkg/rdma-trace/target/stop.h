/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Stops one thread for a moment, so that its program cannot tell. */
#ifndef RDMA_TRACE_TARGET_STOP_H
#define RDMA_TRACE_TARGET_STOP_H

#include <signal.h>
#include <stdbool.h>
#include <sys/user.h>

/* Elsewhere an interrupted call is not restarted for us, so a stop could fail it with EINTR. */
#ifdef __x86_64__
#define CAN_STOP_THREADS

struct stop {
	pid_t thread;
	struct user_regs_struct registers;
	/* The signal that it was about to get, or 0; and our own mask. */
	int signal;
	sigset_t mask;
};

/* False if the thread has ended, or has a debugger. Our own signals wait until it goes on. */
bool stop_begin(struct stop *stop, pid_t thread);
/*
 * A timed sleep goes on through restart_syscall(), which a seccomp filter may forbid.
 * Unless may_resume, it begins again instead.
 */
void stop_end(struct stop *stop, bool may_resume);
#endif

#endif
