// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glib.h>

#include <trace-subpkg/abi/live.h>

#include "system/fault.h"

#define YAMA "/proc/sys/kernel/yama/ptrace_scope"
#define MOST_HEADERS 64
#define MOST_NOTE_BYTES 4096

bool attaching_is_allowed(struct fault *fault)
{
	if (access(NO_ATTACH_FILE, F_OK))
		return true;
	fault_set(fault, "Ask the administrator, or start the program under rdma-trace record.",
		  "looking into running processes is forbidden here, by " NO_ATTACH_FILE);
	return false;
}

char *target_file(const struct target *target, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", target->folder, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* In the order in which the kernel's ptrace_may_access() asks. */
static void explain_refusal(const struct target *target, struct fault *fault)
{
	g_autofree char *yama = NULL;
	pid_t pid = target->status.pid;
	struct stat folder = {}, memory = {};

	fstat(target->folder, &folder);
	fstatat(target->folder, "mem", &memory, 0);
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

	*target = (struct target){ .folder = open(path, O_DIRECTORY | O_CLOEXEC),
				   .memory = -1,
				   .traced_pid = pid };
	if (target->folder < 0 || !process_find(pid, &target->status))
		errno = target->folder < 0 ? errno : ESRCH;
	else
		target->memory = openat(target->folder, "mem", O_RDWR | O_CLOEXEC);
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

bool target_read(const struct target *target, uintptr_t address, void *to, size_t size)
{
	return address && pread64(target->memory, to, size, (off64_t)address) == (ssize_t)size;
}

void target_read_text(const struct target *target, uintptr_t address, char *to, size_t size)
{
	ssize_t length = address ? pread64(target->memory, to, size - 1, (off64_t)address) : 0;

	to[MAX(length, 0)] = '\0';
}

bool target_write(const struct target *target, size_t offset, const void *from, size_t size)
{
	uintptr_t start = target->root + offsetof(struct live_root, attachment);

	return target->root && offset + size <= sizeof(struct attachment) &&
	       pwrite64(target->memory, from, size, (off64_t)(start + offset)) == (ssize_t)size;
}

static uintptr_t root_in_notes(const struct target *target, uintptr_t start, size_t size)
{
	char notes[MOST_NOTE_BYTES];
	ElfW(Nhdr) note;
	int32_t distance;

	if (size > sizeof(notes) || !target_read(target, start, notes, size))
		return 0;
	for (uint64_t at = 0, data; at + sizeof(note) <= size;
	     at = data + ((note.n_descsz + 3ULL) & ~3ULL)) {
		memcpy(&note, notes + at, sizeof(note));
		data = at + sizeof(note) + ((note.n_namesz + 3ULL) & ~3ULL);
		if (data + sizeof(distance) > size)
			break;
		if (note.n_type != LIVE_VERSION || note.n_namesz != sizeof(LIVE_NOTE_NAME) ||
		    memcmp(notes + at + sizeof(note), LIVE_NOTE_NAME, note.n_namesz) != 0)
			continue;
		memcpy(&distance, notes + data, sizeof(distance));
		return start + data + distance;
	}
	return 0;
}

/* From memory alone: the library's file may be in another mount namespace, or replaced. */
static uintptr_t root_of_library(const struct target *target, uintptr_t base)
{
	ElfW(Phdr) headers[MOST_HEADERS];
	uintptr_t root = 0;
	ElfW(Ehdr) elf;

	if (!TARGET_GET(target, base, &elf) || elf.e_phentsize != sizeof(*headers) ||
	    elf.e_phnum > MOST_HEADERS ||
	    !target_read(target, base + elf.e_phoff, headers, elf.e_phnum * sizeof(*headers)))
		return 0;
	for (int i = 0; i < elf.e_phnum && !root; i++)
		if (headers[i].p_type == PT_NOTE)
			root = root_in_notes(target, base + headers[i].p_vaddr, headers[i].p_memsz);
	return root;
}

struct mapping {
	uintptr_t start, end;
	uint64_t offset;
	bool is_private_data;
};

static struct mapping mapping_of(const char *line)
{
	struct mapping mapping = {};
	char *rest;

	mapping.start = g_ascii_strtoull(line, &rest, 16);
	if (*rest != '-')
		return mapping;
	mapping.end = g_ascii_strtoull(rest + 1, &rest, 16);
	if (strlen(rest) < sizeof(" rw-p"))
		return mapping;
	mapping.is_private_data = rest[2] == 'w' && rest[4] == 'p';
	mapping.offset = g_ascii_strtoull(rest + 5, NULL, 16);
	return mapping;
}

/* A write through /proc/PID/mem ignores a page's protection. */
static bool is_private_data(char **lines, uintptr_t start, size_t size)
{
	uintptr_t end = start + size;

	for (; *lines && start < end; lines++) {
		struct mapping mapping = mapping_of(*lines);

		if (mapping.is_private_data && mapping.start <= start && start < mapping.end) {
			start = mapping.end;
			if (start >= end)
				return true;
		}
	}
	return false;
}

enum target_library target_find_root(struct target *target)
{
	g_autofree char *maps = target_file(target, "maps");
	g_auto(GStrv) lines = g_strsplit(maps ? maps : "", "\n", -1);
	enum target_library found = TARGET_NO_VERBS;

	for (char **line = lines; *line; line++) {
		struct mapping mapping = mapping_of(*line);
		struct live_root root;
		uintptr_t address;

		if (found == TARGET_NO_VERBS && strstr(*line, "/libibverbs.so"))
			found = TARGET_NO_LIBRARY;
		if (mapping.offset || !strstr(*line, "/" RDMA_TRACE_SONAME))
			continue;
		found = TARGET_OTHER_LIBRARY;
		address = root_of_library(target, mapping.start);
		if (is_private_data(lines, address, sizeof(root)) &&
		    TARGET_GET(target, address, &root) && root.layout == live_layout()) {
			target->root = address;
			return TARGET_HAS_LIBRARY;
		}
	}
	return found;
}
