// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The kernel shows a thread's filters only to a tracer with CAP_SYS_ADMIN, while it is stopped. */
#include "filter.h"
#include "stop.h"

#ifdef CAN_STOP_THREADS
#include <errno.h>
#include <linux/audit.h>
#include <sys/ptrace.h>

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
	static const struct attachment_call resume = { "restart_syscall", SYS_restart_syscall };
	GPtrArray *filters;
	struct stop stop;

	for (int ms = 0; waits_in_a_write(target, thread); ms++) {
		if (ms == WRITING_PATIENCE_MS)
			return NULL;
		g_usleep(G_TIME_SPAN_MILLISECOND);
	}
	if (!stop_begin(&stop, thread))
		return NULL;
	filters = read_while_stopped(thread);
	stop_end(&stop, filters && filters_spare(filters, AUDIT_ARCH_X86_64, &resume));
	*arch = AUDIT_ARCH_X86_64;
	return filters;
}
#else
GPtrArray *filters_read(const struct target *target, pid_t thread, uint32_t *arch)
{
	return NULL;
}
#endif
