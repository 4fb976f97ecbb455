/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The one line on standard error for a mode that cannot be honoured. */
#ifndef RDMA_TRACE_COMPLAIN_H
#define RDMA_TRACE_COMPLAIN_H

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A closed pipe must not kill a host that would never have written to it. */
static inline void rdma_trace_write_stderr(const char *text, size_t length)
{
	static const struct timespec at_once;
	sigset_t broken_pipe, old, pending;

	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	/* On Linux this is per thread, and needs no libpthread. */
	sigprocmask(SIG_BLOCK, &broken_pipe, &old);
	sigpending(&pending);
	if (write(STDERR_FILENO, text, length) < 0 && !sigismember(&pending, SIGPIPE))
		sigtimedwait(&broken_pipe, NULL, &at_once);
	sigprocmask(SIG_SETMASK, &old, NULL);
}

static __attribute__((cold, unused, format(printf, 1, 2))) void
rdma_trace_complain(const char *format, ...)
{
	char line[512] = "rdma-core-trace: ";
	size_t length = sizeof("rdma-core-trace: ") - 1;
	va_list args;

	va_start(args, format);
	vsnprintf(line + length, sizeof(line) - length, format, args);
	va_end(args);
	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ' || line[length] == 0x7f)
			line[length] = '?';
	line[length++] = '\n';
	rdma_trace_write_stderr(line, length);
}

#endif
