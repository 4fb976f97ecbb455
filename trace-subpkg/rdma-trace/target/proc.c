// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A running process as a target. The kernel decides once, when it is opened, whether this
 * user may trace it. After an exec(), or when the pid is used again, nothing can be read.
 */
#include "target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <trace-subpkg/abi/live.h>

/* In /proc/PID/pagemap. */
#define PAGE_PRESENT (UINT64_C(1) << 63)
#define YAMA "/proc/sys/kernel/yama/ptrace_scope"

bool attaching_is_allowed(struct fault *fault)
{
	if (access(NO_ATTACH_FILE, F_OK))
		return true;
	fault_set(fault, "Ask the administrator, or start the program under rdma-trace record.",
		  "looking into running processes is forbidden here, by " NO_ATTACH_FILE);
	return false;
}

static char *thread_path(const struct target *target, pid_t thread, const char *name)
{
	return g_strdup_printf("/proc/self/fd/%d/task/%d/%s", target->folder, thread, name);
}

char *target_path(const struct target *target, const char *name)
{
	return thread_path(target, process_live_thread(target->status.pid), name);
}

static int open_file(const struct target *target, const char *name, int flags)
{
	g_autofree char *path = target_path(target, name);

	return open(path, flags | O_CLOEXEC);
}

char *target_thread_file(const struct target *target, pid_t thread, const char *name)
{
	g_autofree char *path = thread_path(target, thread, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

static ssize_t read_memory(const struct target *target, uintptr_t address, void *to, size_t size)
{
	return pread64(target->memory, to, size, (off64_t)address);
}

/* libdwfl reads this file too, but drops the permissions. */
static GArray *list_mappings(const struct target *target)
{
	GArray *mappings = mappings_new();
	g_autofree char *maps =
		target_thread_file(target, process_live_thread(target->status.pid), "maps");

	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		struct mapping mapping;
		char access[5] = "";
		int path = 0;

		if (sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64 " %*s %*s %n",
			   &mapping.start, &mapping.end, access, &mapping.offset, &path) != 4)
			continue;
		mapping.path = g_strdup(line + path);
		mapping.is_private_data = access[1] == 'w' && access[3] == 'p';
		mapping.is_shared_data = access[1] == 'w' && access[3] == 's';
		mapping.is_code = access[2] == 'x';
		g_array_append_val(mappings, mapping);
	}
	return mappings;
}

bool target_thread(const struct target *target, struct thread *thread)
{
	g_autofree char *stat = target_thread_file(target, thread->id, "stat");
	const char *name_end = stat ? strrchr(stat, ')') : NULL;
	long long user, system;

	/* Fields 3, 14 and 15 in proc(5). */
	if (!name_end || sscanf(name_end, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld %lld",
				&thread->state, &user, &system) != 3)
		return false;
	thread->cpu_ns = (user + system) * (1000000000 / sysconf(_SC_CLK_TCK));
	return true;
}

static GArray *list_threads(const struct target *target)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/task", target->folder);
	GArray *threads = g_array_new(false, false, sizeof(struct thread));
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		struct thread thread = { (pid_t)g_ascii_strtoll(name, NULL, 10) };

		if (target_thread(target, &thread) && thread.state != 'Z')
			g_array_append_val(threads, thread);
	}
	g_array_sort(threads, compare_threads);
	return threads;
}

static bool find_resident(const struct target *target, uintptr_t address, size_t pages, bool *each)
{
	g_autofree uint64_t *entries = g_new(uint64_t, pages);
	int pagemap = open_file(target, "pagemap", O_RDONLY);
	ssize_t size = pread64(pagemap, entries, pages * sizeof(*entries),
			       (off64_t)(address / sysconf(_SC_PAGESIZE) * sizeof(*entries)));

	close(pagemap);
	if (size != (ssize_t)(pages * sizeof(*entries)))
		return false;
	while (pages--)
		each[pages] = entries[pages] & PAGE_PRESENT;
	return true;
}

static const struct target_ops proc_ops = { read_memory, list_mappings, list_threads,
					    find_resident };

/* Tries the reasons in the same order as the kernel's ptrace_may_access(). */
static void explain_refusal(const struct target *target, struct fault *fault)
{
	g_autofree char *yama = NULL, *path = target_path(target, "mem");
	pid_t pid = target->status.pid;
	struct stat folder = {}, memory = {};

	fstat(target->folder, &folder);
	stat(path, &memory);
	g_file_get_contents(YAMA, &yama, NULL, NULL);
	if (yama && yama[0] == '3')
		fault_set(fault, "Start the program under rdma-trace record.",
			  "may not read process %d: kernel.yama.ptrace_scope is 3, which forbids "
			  "it to everyone until the next boot",
			  pid);
	else if (!geteuid())
		fault_set(fault,
			  "Run rdma-trace on the host, or give its container CAP_SYS_PTRACE.",
			  "may not read process %d: this root lacks CAP_SYS_PTRACE over it, or a "
			  "security module forbids it",
			  pid);
	else if (folder.st_uid != geteuid())
		fault_set(fault, "Run rdma-trace as that user, or as root.",
			  "may not read process %d: it belongs to user %u", pid, folder.st_uid);
	else if (memory.st_uid != geteuid())
		fault_set(fault, "Run rdma-trace as root.",
			  "may not read process %d: it is not dumpable, as after setuid, file "
			  "capabilities or prctl(PR_SET_DUMPABLE)",
			  pid);
	else if (yama && yama[0] != '0')
		fault_set(
			fault, "Run rdma-trace as root, or set kernel.yama.ptrace_scope to 0.",
			"may not read process %d: kernel.yama.ptrace_scope is %c, which lets only "
			"%s trace a process",
			pid, yama[0], yama[0] == '1' ? "root and its ancestors" : "root");
	else
		fault_set(fault, "Run rdma-trace as root.",
			  "may not read process %d: it has another group or more capabilities, or "
			  "a security module forbids it",
			  pid);
}

bool target_open(struct target *target, pid_t pid, struct fault *fault)
{
	g_autofree char *path = g_strdup_printf("/proc/%d", pid);

	*target = (struct target){ .ops = &proc_ops,
				   .folder = open(path, O_DIRECTORY | O_CLOEXEC),
				   .memory = -1,
				   .traced_pid = pid };
	if (target->folder < 0 || !process_find(pid, &target->status))
		errno = target->folder < 0 ? errno : ESRCH;
	else
		target->memory = open_file(target, "mem", O_RDWR);
	if (target->memory >= 0)
		return true;
	if (errno == EACCES || errno == EPERM)
		explain_refusal(target, fault);
	else if (errno == ENOENT || errno == ESRCH)
		fault_set(fault, "Give the pid as ps shows it here.", "there is no process %d",
			  pid);
	else
		fault_set(fault, "Name fewer processes, or raise the limits that ulimit -a shows.",
			  "cannot read process %d: %s", pid, g_strerror(errno));
	target_close(target);
	return false;
}

void target_close(struct target *target)
{
	if (target->memory >= 0)
		close(target->memory);
	if (target->folder >= 0)
		close(target->folder);
	target->memory = target->folder = -1;
}

bool target_write(const struct target *target, size_t offset, const void *from, size_t size)
{
	uintptr_t start = target->root + offsetof(struct live_root, attachment);

	return target->root && offset + size <= sizeof(struct attachment) &&
	       pwrite64(target->memory, from, size, (off64_t)(start + offset)) == (ssize_t)size;
}
