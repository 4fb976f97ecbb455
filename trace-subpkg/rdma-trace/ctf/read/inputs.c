// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * libbabeltrace2 takes whole folders, and refuses one for a single bad file. So it
 * is given a view: a temporary folder with links to the files that it is to read.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gio/gio.h>

#include "index.h"
#include "traces.h"
#include "worker.h"

static bool cannot_write(GError **error)
{
	g_set_error(error, READ_ERROR, READ_ERROR_FAILED,
		    "cannot write in %s: %s. Set TMPDIR to a folder that has room", g_get_tmp_dir(),
		    g_strerror(errno));
	return false;
}

bool scratch_make(struct trace_set *set, GError **error)
{
	g_autofree char *path = NULL;

	if (set->scratch)
		return true;
	path = g_build_filename(g_get_tmp_dir(), "rdma-trace-XXXXXX", NULL);
	if (!g_mkdtemp(path))
		return cannot_write(error);
	worker_remove_on_failure(path);
	set->scratch = g_steal_pointer(&path);
	return true;
}

static bool link_to(const char *path, const char *link)
{
	g_autofree char *target = realpath(path, NULL);

	return target && !symlink(target, link);
}

static bool add_metadata(const char *view, const struct metadata *metadata)
{
	g_autofree char *path = g_build_filename(view, METADATA_NAME, NULL);

	if (metadata->rewritten)
		return g_file_set_contents_full(path, metadata->rewritten, -1, 0, 0600, NULL);
	return link_to(metadata->path, path);
}

static bool ends_in_zeroes(const struct stream_file *file)
{
	return file->packets &&
	       file->readable < MIN(file->last.offset + file->last.size, file->size);
}

/* Version 2.0 steps over a gap by the index. Later ones go by the packets' own sizes. */
static bool needs_copy(const struct stream_file *file)
{
	return ends_in_zeroes(file) ||
	       (file->has_gaps && (bt_version_get_major() > 2 || bt_version_get_minor() > 0));
}

static bool copy_without_gaps(const struct stream_file *file, const char *path)
{
	g_autoptr(GFile) from = g_file_new_for_path(file->path), to = g_file_new_for_path(path);
	bool done;
	int fd;

	if (!g_file_copy(from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, NULL))
		return false;
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return false;
	done = (!ends_in_zeroes(file) || !ftruncate(fd, file->readable)) &&
	       packets_close_gaps(fd, file->folder->metadata);
	return !close(fd) && done;
}

static bool add_file(const char *view, const struct stream_file *file)
{
	g_autofree char *path = g_build_filename(view, file->name, NULL);
	g_autofree char *index = index_path(view, file->name);

	if (needs_copy(file) ? !copy_without_gaps(file, path) : !link_to(file->path, path))
		return false;
	return !file->damaged || index_write(index, path, file->folder->metadata);
}

static bool add_files(const char *view, const GPtrArray *files)
{
	for (guint i = 0; i < files->len; i++)
		if (!add_file(view, files->pdata[i]))
			return false;
	return true;
}

static bool add_parts(const char *view, const GPtrArray *parts)
{
	for (guint i = 0; i < parts->len; i++)
		if (!add_files(view, ((const struct part *)parts->pdata[i])->files))
			return false;
	return true;
}

const char *input_for(struct trace_set *set, struct ctf_folder *folder, guint turn, GError **error)
{
	bool known = folder->metadata->known_layout;
	g_autofree char *view = NULL, *indexes = NULL;
	bool done;

	if (known ? !folder->needs_view : !folder->metadata->rewritten)
		return folder->path;
	if (!scratch_make(set, error))
		return NULL;
	view = g_build_filename(set->scratch, "XXXXXX", NULL);
	done = g_mkdtemp(view);
	indexes = g_build_filename(view, INDEX_FOLDER, NULL);
	done = done && !mkdir(indexes, 0700) && add_metadata(view, folder->metadata) &&
	       (known ? add_parts(view, folder->turns->pdata[turn]) :
			add_files(view, folder->files));
	return done || cannot_write(error) ? g_intern_string(view) : NULL;
}
