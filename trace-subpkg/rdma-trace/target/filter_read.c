// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The kernel shows a thread's filters only to a tracer with CAP_SYS_ADMIN, while it is stopped. */
#include "filter.h"

#ifdef __x86_64__
#include <errno.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

/* Error numbers inside the kernel. Make the call again, unless a signal handler runs first. */
#define ERESTARTNOHAND 514
/* Continue a sleep through restart_syscall(). */
#define ERESTART_RESTARTBLOCK 516
#define WRITING_PATIENCE_MS 200

/* A stop would end such a call early, with a short count that no restart can mend. */
static bool waits_in_a_write(const struct target *target, pid_t thread)
{
	static const long writes[] = { SYS_write,    SYS_writev,   SYS_sendto, SYS_sendmsg,
				       SYS_sendmmsg, SYS_sendfile, SYS_splice };
	g_autofree char *call = target_thread_file(target, thread, "syscall");
	long number = call ? g_ascii_strtoll(call, NULL, 10) : -1;

	for (size_t i = 0; i < G_N_ELEMENTS(writes); i++)
		if (number == writes[i])
			return true;
	return false;
}

/*
 * Most calls restart by themselves. epoll_wait() and a few more would return EINTR, and a timed
 * sleep would make a call that the filters may forbid. Those begin again instead.
 */
static void restart_call(pid_t thread, const GPtrArray *filters)
{
	static const struct attachment_call resume = { "restart_syscall", SYS_restart_syscall };
	bool may_resume = filters && filters_spare(filters, AUDIT_ARCH_X86_64, &resume);
	struct user_regs_struct registers;
	long result;

	/* An interrupted close() has closed the descriptor, so it must not run again. */
	if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) || (long)registers.orig_rax < 0 ||
	    registers.orig_rax == SYS_close)
		return;
	result = (long)registers.rax;
	registers.rax = -ERESTARTNOHAND;
	if (result == -EINTR || (result == -ERESTART_RESTARTBLOCK && !may_resume))
		ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

static GPtrArray *read_while_stopped(pid_t thread)
{
	g_autoptr(GPtrArray) filters =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	struct sock_filter program[BPF_MAXINSNS];
	long length;

	while ((length = ptrace(PTRACE_SECCOMP_GET_FILTER, thread, (long)filters->len, program)) >
	       0)
		g_ptr_array_add(filters, g_bytes_new(program, length * sizeof(*program)));
	return errno == ENOENT && filters->len ? g_steal_pointer(&filters) : NULL;
}

GPtrArray *filters_read(const struct target *target, pid_t thread, uint32_t *arch)
{
	GPtrArray *filters;
	bool is_for_signal;
	int status;

	for (int ms = 0; waits_in_a_write(target, thread); ms++) {
		if (ms == WRITING_PATIENCE_MS)
			return NULL;
		g_usleep(G_TIME_SPAN_MILLISECOND);
	}
	if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) ||
	    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) ||
	    waitpid(thread, &status, __WALL) != thread || !WIFSTOPPED(status))
		return NULL;
	filters = read_while_stopped(thread);
	restart_call(thread, filters);
	/* If a signal stopped the thread before we did, deliver that signal. */
	is_for_signal = status >> 16 != PTRACE_EVENT_STOP;
	ptrace(PTRACE_DETACH, thread, NULL, (long)(is_for_signal ? WSTOPSIG(status) : 0));
	*arch = AUDIT_ARCH_X86_64;
	return filters;
}
#else
/* Elsewhere an interrupted call is not restarted for us, so a stop could fail it with EINTR. */
GPtrArray *filters_read(const struct target *target, pid_t thread, uint32_t *arch)
{
	return NULL;
}
#endif
