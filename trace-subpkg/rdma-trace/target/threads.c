// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "catalogue/event.h"

/* Of the fields of stat that follow the name. */
#define STAT_STATE 0
#define STAT_USER_TIME 11
#define STAT_SYSTEM_TIME 12

static char *thread_file(const struct target *target, int thread, const char *name)
{
	g_autofree char *path = g_strdup_printf("task/%d/%s", thread, name);
	char *text = target_file(target, path);

	return text ? g_strchomp(text) : NULL;
}

/* NULL if the thread has gone. */
static char **read_stat(const struct target *target, int thread)
{
	g_autofree char *text = thread_file(target, thread, "stat");
	const char *name_end = text ? strrchr(text, ')') : NULL;
	g_auto(GStrv) fields = name_end && name_end[1] ? g_strsplit(name_end + 2, " ", -1) : NULL;

	return fields && g_strv_length(fields) > STAT_SYSTEM_TIME ? g_steal_pointer(&fields) : NULL;
}

GHashTable *threads_read(const struct target *target)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/task", target->folder);
	GHashTable *threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		int thread = (int)strtol(name, NULL, 10);
		g_auto(GStrv) stat = read_stat(target, thread);
		int64_t *time;

		if (!stat)
			continue;
		time = g_new(int64_t, 1);
		*time = (g_ascii_strtoll(stat[STAT_USER_TIME], NULL, 10) +
			 g_ascii_strtoll(stat[STAT_SYSTEM_TIME], NULL, 10)) *
			(SECOND / sysconf(_SC_CLK_TCK));
		g_hash_table_insert(threads, GINT_TO_POINTER(thread), time);
	}
	return threads;
}

static bool takes_descriptor(long call)
{
	return call == SYS_read || call == SYS_readv || call == SYS_write || call == SYS_writev ||
	       call == SYS_ioctl || call == SYS_recvfrom || call == SYS_recvmsg ||
	       call == SYS_sendto || call == SYS_sendmsg || call == SYS_accept4 ||
	       call == SYS_connect;
}

static void add_thread(const struct target *target, int thread, int64_t cpu, FILE *capture)
{
	g_autofree char *call = thread_file(target, thread, "syscall");
	g_autofree char *wchan = thread_file(target, thread, "wchan");
	g_autofree char *name = thread_file(target, thread, "comm");
	g_auto(GStrv) stat = read_stat(target, thread);
	g_autofree char *file = NULL;
	struct rdma_core_dump_thread e = { .thread = thread,
					   .name = name,
					   .state = stat ? stat[STAT_STATE] : NULL,
					   .cpu_ns = cpu,
					   .wchan = g_strcmp0(wchan, "0") ? wchan : NULL,
					   .syscall = RDMA_ABSENT };
	char *arguments;

	if (call && g_ascii_isdigit(call[0])) {
		e.syscall = (int32_t)strtol(call, &arguments, 10);
		if (takes_descriptor(e.syscall)) {
			g_autofree char *link =
				g_strdup_printf("/proc/self/fd/%d/fd/%ld", target->folder,
						strtol(arguments, NULL, 16));

			file = g_file_read_link(link, NULL);
			e.file = file;
		}
	}
	capture_add(capture, EV_DUMP(thread), &e);
}

static int compare_ids(const void *a, const void *b)
{
	return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

int64_t threads_add(const struct target *target, GHashTable *before, GHashTable *after,
		    FILE *capture)
{
	g_autoptr(GList) threads = g_list_sort(g_hash_table_get_keys(after), compare_ids);
	int64_t total = 0;

	for (const GList *thread = threads; thread; thread = thread->next) {
		const int64_t *then = g_hash_table_lookup(before, thread->data);
		const int64_t *now = g_hash_table_lookup(after, thread->data);
		int64_t cpu = MAX(0, *now - (then ? *then : 0));

		add_thread(target, GPOINTER_TO_INT(thread->data), cpu, capture);
		total += cpu;
	}
	return total;
}
