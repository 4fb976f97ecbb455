// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* `top --prometheus --textfile`: a file for node_exporter's textfile collector. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"

static bool cannot_write(const char *path, const char *cause, GError **error)
{
	g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write %s: %s", path, cause);
	return false;
}

/* Closes fd. Returns 0 or an errno. */
static int write_text(int fd, const char *text)
{
	FILE *file = fdopen(fd, "w");
	int failure = !file || fputs(text, file) == EOF ? errno : 0;

	return (file ? fclose(file) : close(fd)) && !failure ? errno : failure;
}

/* Not g_file_set_contents(): it would sync the disk at every interval. */
bool textfile_write(const char *path, const struct sample *sample, GError **error)
{
	g_autofree char *text = sample_for_prometheus(sample);
	/* The collector reads only names that end in .prom. */
	g_autofree char *next = g_strconcat(path, ".XXXXXX", NULL);
	struct stat about;
	int fd, failure;

	/* rename() would replace a device, or a link such as /dev/stdout. */
	if (!lstat(path, &about) && !S_ISREG(about.st_mode))
		return cannot_write(path, "it is not a regular file", error);
	fd = g_mkstemp_full(next, O_WRONLY | O_CLOEXEC, 0644);
	if (fd < 0)
		return cannot_write(path, g_strerror(errno), error);
	failure = write_text(fd, text);
	if (!failure && rename(next, path))
		failure = errno;
	if (!failure)
		return true;
	unlink(next);
	return cannot_write(path, g_strerror(failure), error);
}

/* Shows at once whether the file can be written. The first real sample would lack the stalls. */
static bool write_empty(const char *path, GError **error)
{
	struct sample *empty = sample_new();
	bool written = textfile_write(path, empty, error);

	sample_free(empty);
	return written;
}

bool textfile_keep_fresh(const char *path, struct sampler *sampler, GError **error)
{
	struct stat about;
	bool fresh;

	sampler_keep_signals(sampler);
	if (!write_empty(path, error))
		return false;
	fresh = sampler_take(sampler, error);
	while (fresh && sampler_wait(sampler, NO_INPUT) == WAKE_DUE)
		fresh = sampler_take(sampler, error) &&
			textfile_write(path, sampler->sample, error);

	/* Remove the file, or the collector would serve the last values for ever. */
	if (!lstat(path, &about) && S_ISREG(about.st_mode) && unlink(path) && fresh) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
			    "cannot remove %s: %s", path, g_strerror(errno));
		return false;
	}
	return fresh;
}
