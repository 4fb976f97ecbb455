// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "threads.h"

#include <stdlib.h>
#include <sys/syscall.h>

#include "catalogue/event.h"

static bool takes_descriptor(long call)
{
	return call == SYS_read || call == SYS_readv || call == SYS_write || call == SYS_writev ||
	       call == SYS_ioctl || call == SYS_recvfrom || call == SYS_recvmsg ||
	       call == SYS_sendto || call == SYS_sendmsg || call == SYS_accept4 ||
	       call == SYS_connect;
}

static void add_thread(const struct target *target, const struct thread *thread, int64_t cpu,
		       FILE *capture)
{
	g_autofree char *call = target_thread_file(target, thread->id, "syscall");
	g_autofree char *wchan = target_thread_file(target, thread->id, "wchan");
	g_autofree char *name = target_thread_file(target, thread->id, "comm");
	g_autofree char *file = NULL;
	struct rdma_core_dump_thread e = { .thread = thread->id,
					   .name = name,
					   .state = (char[]){ thread->state, '\0' },
					   .cpu_ns = cpu,
					   .wchan = g_strcmp0(wchan, "0") ? wchan : NULL,
					   .syscall = RDMA_ABSENT };
	char *arguments;

	if (call && g_ascii_isdigit(call[0])) {
		e.syscall = (int32_t)strtol(call, &arguments, 10);
		if (takes_descriptor(e.syscall)) {
			g_autofree char *fd =
				g_strdup_printf("fd/%ld", strtol(arguments, NULL, 16));
			g_autofree char *link = target_path(target, fd);

			file = g_file_read_link(link, NULL);
			e.file = file;
		}
	}
	capture_add(capture, EV_DUMP(thread), &e);
}

int64_t threads_add(const struct target *target, const GArray *before, const GArray *after,
		    FILE *capture)
{
	int64_t total = 0;

	for (guint i = 0; i < after->len; i++) {
		const struct thread *now = &g_array_index(after, struct thread, i);
		int64_t cpu = now->cpu_ns;
		guint then;

		if (g_array_binary_search((GArray *)before, now, compare_threads, &then))
			cpu = MAX(0, cpu - g_array_index(before, struct thread, then).cpu_ns);
		add_thread(target, now, cpu, capture);
		total += cpu;
	}
	return total;
}
