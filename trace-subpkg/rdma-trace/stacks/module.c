// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "module.h"

#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <trace-subpkg/abi/stack.h>

#define DELETED " (deleted)"
#define MOST_COPIED ((size_t)64 << 20)

/* To open a device or a FIFO could have effects, so the file's type is checked first. */
static G_GNUC_PRINTF(2, 3) int open_if_same(const struct module *module, const char *format, ...)
{
	g_autofree char *path = NULL, *again = NULL;
	char start[FINGERPRINT_SIZE] = {};
	struct stat about;
	int place, fd = -1;
	va_list args;

	va_start(args, format);
	path = g_strdup_vprintf(format, args);
	va_end(args);
	place = open(path, O_PATH | O_CLOEXEC);
	again = g_strdup_printf("/proc/self/fd/%d", place);
	if (!fstat(place, &about) && S_ISREG(about.st_mode) && about.st_size)
		fd = open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(place);
	if (pread(fd, start, sizeof(start), 0) > 0 && fingerprint_of(start) == module->fingerprint)
		return fd;
	close(fd);
	return -1;
}

/* For the vDSO, and for a library that has been upgraded since. */
static int copy_from_memory(const struct module *module)
{
	g_autoptr(GArray) mappings = NULL;
	g_auto(Fault) fault = {};
	struct target target;
	ElfW(Ehdr) header;
	int fd;

	if (!module->start || !target_open(&target, module->pid, &fault))
		return -1;
	mappings = target.ops->mappings(&target);
	fd = memfd_create("rdma-trace-module", MFD_CLOEXEC);
	for (guint i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(mappings, struct mapping, i);
		size_t size = mapping->end - mapping->start;
		g_autofree char *bytes = NULL;

		if (!g_str_equal(mapping->path, module->path) || mapping->start < module->start ||
		    mapping->end - module->start > MOST_COPIED)
			continue;
		bytes = g_malloc(size);
		if (target_read(&target, mapping->start, bytes, size))
			(void)!pwrite(fd, bytes, size, (off_t)mapping->offset);
	}
	target_close(&target);
	/* Only the vDSO has its sections mapped. */
	if (module->path[0] == '/' && pread(fd, &header, sizeof(header), 0) == sizeof(header)) {
		header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
		(void)!pwrite(fd, &header, sizeof(header), 0);
	}
	return fd;
}

int module_open(const struct module *module)
{
	const char *path = module->path;
	g_autofree char *process = process_path(module->pid, "");
	int fd = open_if_same(module, "%s%s/%s", process, *path == '/' ? "root" : "cwd", path);

	/* The process may have ended, or be in a chroot. */
	if (fd < 0)
		fd = open_if_same(module, "%s", path);
	/* These two also serve a deleted file, but the first only for root. */
	if (fd < 0)
		fd = open_if_same(module, "%smap_files/%" PRIx64 "-%" PRIx64, process,
				  module->start, module->end);
	if (fd < 0)
		fd = open_if_same(module, "%sexe", process);
	return fd < 0 ? copy_from_memory(module) : fd;
}

const char *module_name(const struct module *module)
{
	g_autofree char *name = g_path_get_basename(module->path);

	if (g_str_has_suffix(name, DELETED))
		name[strlen(name) - strlen(DELETED)] = '\0';
	return *module->path ? g_intern_string(name) : "";
}
