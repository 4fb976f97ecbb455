// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <signal.h>
#include <string.h>

#include "signals.h"

bool tracing_has_threads;

static __thread struct {
	/* held_at is the depth of the hold that blocked the signals, or 0. */
	unsigned int depth, held_at;
	/* The kernel's part of a sigset_t. Static TLS is scarce, and the host needs it too. */
	char before[_NSIG / 8];
} thread __attribute__((tls_model("initial-exec")));

void signals_hold(bool needed)
{
	/* The kernel kills a process that has blocked the signal of a fault. */
	static const int faults[] = { SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP };
	sigset_t set, before;

	thread.depth++;
	if (!needed || thread.held_at)
		return;
	sigfillset(&set);
	for (size_t i = 0; i < sizeof(faults) / sizeof(faults[0]); i++)
		sigdelset(&set, faults[i]);
	/* On Linux this is per thread, and needs no libpthread. */
	sigprocmask(SIG_BLOCK, &set, &before);
	memcpy(thread.before, &before, sizeof(thread.before));
	thread.held_at = thread.depth;
}

void signals_release(const char *unused)
{
	sigset_t before;

	if (thread.depth-- != thread.held_at)
		return;
	thread.held_at = 0;
	sigemptyset(&before);
	memcpy(&before, thread.before, sizeof(thread.before));
	sigprocmask(SIG_SETMASK, &before, NULL);
}
