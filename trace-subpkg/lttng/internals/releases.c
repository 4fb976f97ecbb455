// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The versions on which this folder was tested. Add one only once the quick suite
 * passes on it. LTTng-UST exports no version, and has had one file name since
 * 2.13, so its release is told by the strings in that file.
 */
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <lttng/ust-version.h>

#include "../internals.h"

#define SONAME "liblttng-ust.so.1"
#define OLDEST_GLIBC "2.36"
#define NEWEST_GLIBC "2.43"
#define NEWEST_LTTNG "2.16"

enum {
	LTTNG_2_13,
	LTTNG_2_16
};

const struct lttng_release tested_releases[] = {
	[LTTNG_2_13] = { "2.13", 8, false },
	[LTTNG_2_16] = { "2.16", 11, true },
	{},
};

static bool holds(const void *file, size_t size, const char *string)
{
	return memmem(file, size, string, strlen(string) + 1);
}

static const struct lttng_release *release_in(const void *file, size_t size)
{
	/* 2.14 kept the protocol, and added the variable. */
	if (holds(file, size, "/lttng-ust-sock-8") && !holds(file, size, "LTTNG_UST_APP_PATH"))
		return &tested_releases[LTTNG_2_13];
	/* 2.15 has the same protocol, but not this command. */
	if (holds(file, size, "/lttng-ust-sock-11") && holds(file, size, "Create Counter Event"))
		return &tested_releases[LTTNG_2_16];
	return NULL;
}

static const struct lttng_release *release_at(const char *path)
{
	const struct lttng_release *release = NULL;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t size;
	void *file;

	if (fd < 0)
		return NULL;
	size = lseek(fd, 0, SEEK_END);
	file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (file != MAP_FAILED) {
		release = release_in(file, size);
		munmap(file, size);
	}
	return release;
}

/* The library that is loaded, or else the one beside its common part. */
static int find_path(struct dl_phdr_info *object, size_t size, void *path)
{
	const char *name = basename(object->dlpi_name);
	bool is_loaded = !strcmp(name, SONAME);

	if (is_loaded || !strcmp(name, LTTNG_COMMON_SONAME))
		snprintf(path, PATH_MAX, "%.*s" SONAME, (int)(name - object->dlpi_name),
			 object->dlpi_name);
	return is_loaded;
}

static bool glibc_was_tested(void)
{
	const char *version = gnu_get_libc_version();

	return strverscmp(version, OLDEST_GLIBC) >= 0 && strverscmp(version, NEWEST_GLIBC) <= 0;
}

const struct lttng_release *internals_find_release(const char **why)
{
	char path[PATH_MAX] = "";

	*why = "glibc is not one of " OLDEST_GLIBC " to " NEWEST_GLIBC;
	if (!glibc_was_tested())
		return NULL;
	*why = "LTTng-UST is neither 2.13 nor " NEWEST_LTTNG;
	/* A later release may have the same strings, and none is older than our headers. */
	if (strverscmp(LTTNG_UST_VERSION, NEWEST_LTTNG ".999") > 0)
		return NULL;
	dl_iterate_phdr(find_path, path);
	return release_at(path);
}
