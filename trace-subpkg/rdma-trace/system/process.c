// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "environment.h"
#include "process.h"

/* From the kernel's sched.h, as proc(5) says. */
#define PF_EXITING 0x4
#define PF_FORKNOEXEC 0x40

/* Reading this link takes no lock on the memory, so it cannot block. */
static bool has_ended(pid_t thread)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/root", thread);
	char first;

	return readlink(link, &first, 1) < 0 && errno == ENOENT;
}

pid_t process_live_thread(pid_t pid)
{
	g_autofree char *path = has_ended(pid) ? g_strdup_printf("/proc/%d/task", pid) : NULL;
	g_autoptr(GDir) threads = path ? g_dir_open(path, 0, NULL) : NULL;

	for (const char *name; threads && (name = g_dir_read_name(threads));) {
		pid_t thread = (pid_t)g_ascii_strtoll(name, NULL, 10);

		if (!has_ended(thread))
			return thread;
	}
	return pid;
}

char *process_path(pid_t pid, const char *name)
{
	return g_strdup_printf("/proc/%d/%s", process_live_thread(pid), name);
}

static char *read_file(pid_t pid, const char *name, size_t *length)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *contents;

	if (!g_file_get_contents(path, &contents, length, NULL))
		return NULL;
	return contents;
}

char *process_file(pid_t pid, const char *name, size_t *length)
{
	return read_file(process_live_thread(pid), name, length);
}

static char state_of_live_thread(pid_t pid)
{
	g_autofree char *line = process_file(pid, "stat", NULL);
	const char *name_end = line ? strrchr(line, ')') : NULL;

	return name_end ? name_end[strlen(") ")] : 'X';
}

bool process_find(pid_t pid, struct process_status *status)
{
	/* proc(5) numbers the fields from 1, and the name is the second. */
	enum {
		STATE = 0,
		PARENT = 1,
		FLAGS = 6,
		THREADS = 17,
		START_TIME = 19
	};
	g_autofree char *line = read_file(pid, "stat", NULL);
	char *name = line ? strchr(line, '(') : NULL;
	char *end = name ? strrchr(name, ')') : NULL;
	g_auto(GStrv) fields = NULL;

	if (!end)
		return false;
	*end = 0;
	fields = g_strsplit(g_strchug(end + 1), " ", 0);
	if (g_strv_length(fields) <= START_TIME)
		return false;

	status->pid = pid;
	status->state = fields[STATE][0];
	status->exiting = g_ascii_strtoull(fields[FLAGS], NULL, 10) & PF_EXITING;
	status->is_fork = g_ascii_strtoull(fields[FLAGS], NULL, 10) & PF_FORKNOEXEC;
	status->parent = g_ascii_strtoll(fields[PARENT], NULL, 10);
	status->start_time = g_ascii_strtoull(fields[START_TIME], NULL, 10);
	g_strlcpy(status->name, name + 1, sizeof(status->name));
	if (!strchr("ZX", status->state))
		return true;
	/* After pthread_exit() in main, a zombie has threads that run. */
	if (g_ascii_strtoll(fields[THREADS], NULL, 10) <= 1)
		return false;
	status->state = state_of_live_thread(pid);
	return true;
}

bool process_refresh(struct process_status *status)
{
	struct process_status now;

	if (!process_find(status->pid, &now) || now.start_time != status->start_time)
		return false;
	/* Closing a device sleeps, which says nothing of what the program was doing. */
	if (!now.exiting)
		status->state = now.state;
	return true;
}

bool process_still_runs(const struct process_status *status)
{
	struct process_status copy = *status;

	return process_refresh(&copy);
}

bool process_descends_from(pid_t pid, pid_t ancestor)
{
	struct process_status status;

	while (pid != ancestor && process_find(pid, &status))
		pid = status.parent;
	return pid == ancestor;
}

char **process_environment(pid_t pid)
{
	size_t length = 0;
	g_autofree char *block = process_file(pid, "environ", &length);

	return environment_split(block, length);
}

const char *process_memlock(pid_t pid)
{
	g_autofree char *limits = process_file(pid, "limits", NULL);
	const char *line = limits ? strstr(limits, "Max locked memory") : NULL;
	char limit[32] = "";

	if (line)
		(void)!sscanf(line, "Max locked memory %31s", limit);
	return g_intern_string(limit);
}

/* One of the numbers on a line of /proc/PID/status: the last. */
static pid_t status_number(pid_t pid, const char *key)
{
	g_autofree char *status = process_file(pid, "status", NULL);
	char *line = status ? strstr(status, key) : NULL;

	if (!line)
		return pid;
	line[1 + strcspn(line + 1, "\n")] = 0;
	return g_ascii_strtoll(strrchr(line, '\t'), NULL, 10);
}

pid_t process_of_thread(pid_t thread)
{
	return status_number(thread, "\nTgid:\t");
}

pid_t process_own_pid(pid_t pid)
{
	return status_number(pid, "\nNStgid:\t");
}
