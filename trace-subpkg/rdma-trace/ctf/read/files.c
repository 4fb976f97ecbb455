// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

bool file_exists(const char *path)
{
	struct stat status;

	return !lstat(path, &status);
}

static const char *kind_of(mode_t mode)
{
	if (S_ISFIFO(mode))
		return "it is a FIFO";
	if (S_ISSOCK(mode))
		return "it is a socket";
	return S_ISDIR(mode) ? "it is a folder" : "it is a device";
}

static void left_out(struct trace_totals *totals, const char *path, const char *why)
{
	totals_warn(totals, "%s cannot be read, and was left out: %s", path, why);
}

int file_open(const char *path, struct trace_totals *totals)
{
	struct stat status;
	int fd = -1;

	/* Opening a device may do something, so look first. */
	if (stat(path, &status))
		left_out(totals, path,
			 errno == ENOENT ? "it is a link that leads nowhere" : g_strerror(errno));
	else if (!S_ISREG(status.st_mode))
		left_out(totals, path, kind_of(status.st_mode));
	else if ((fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
		left_out(totals, path, g_strerror(errno));
	return fd;
}

GBytes *file_contents(const char *path, struct trace_totals *totals)
{
	g_autoptr(GError) error = NULL;
	int fd = file_open(path, totals);
	char *data;
	size_t size;

	if (fd < 0)
		return NULL;
	close(fd);
	if (g_file_get_contents(path, &data, &size, &error))
		return g_bytes_new_take(data, size);
	left_out(totals, path, error->message);
	return NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_names(const char *path)
{
	DIR *dir = opendir(path);
	const struct dirent *entry;
	GPtrArray *names;

	if (!dir)
		return NULL;
	names = g_ptr_array_new_with_free_func(g_free);
	while ((entry = readdir(dir)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(dir);
	g_ptr_array_sort(names, by_name);
	return names;
}
