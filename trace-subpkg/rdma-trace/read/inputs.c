// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * libbabeltrace2 takes whole folders, and refuses one for a single bad file. So it
 * is given a view: a temporary folder with links to the files that it is to read.
 * No stream is ever copied.
 */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "index.h"
#include "traces.h"

static const char *to_remove(struct trace_set *set, char *path)
{
	set->to_remove = g_slist_prepend(set->to_remove, path);
	return path;
}

static bool cannot_write(GError **error)
{
	g_set_error(error, READ_ERROR, READ_ERROR_FAILED,
		    "cannot write in %s: %s. Set TMPDIR to a folder that has room for a few links",
		    g_get_tmp_dir(), g_strerror(errno));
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
	set->scratch = to_remove(set, g_steal_pointer(&path));
	return true;
}

void scratch_remove(struct trace_set *set)
{
	for (GSList *item = set->to_remove; item; item = item->next)
		remove(item->data);
	g_slist_free_full(set->to_remove, g_free);
}

static const char *inside(struct trace_set *set, const char *view, const char *name)
{
	return to_remove(set, g_build_filename(view, name, NULL));
}

static bool link_to(const char *path, const char *link)
{
	g_autofree char *target = realpath(path, NULL);

	return target && !symlink(target, link);
}

static bool add_metadata(struct trace_set *set, const char *view, const struct metadata *metadata)
{
	const char *path = inside(set, view, METADATA_NAME);

	if (metadata->mended)
		return g_file_set_contents_full(path, metadata->mended, -1, 0, 0600, NULL);
	return link_to(metadata->path, path);
}

static bool add_file(struct trace_set *set, const char *view, const struct stream_file *file)
{
	if (!link_to(file->path, inside(set, view, file->name)))
		return false;
	return !file->damaged || index_write(to_remove(set, index_path(view, file->name)),
					     file->path, file->folder->metadata);
}

const char *input_for(struct trace_set *set, struct ctf_folder *folder, guint turn, GError **error)
{
	const GPtrArray *parts;
	char *view;
	bool done;

	if (!folder->needs_view || !folder->metadata->known_layout)
		return folder->path;
	if (!scratch_make(set, error))
		return NULL;
	view = g_build_filename(set->scratch, "XXXXXX", NULL);
	done = g_mkdtemp(view);
	to_remove(set, view);
	done = done && !mkdir(inside(set, view, INDEX_FOLDER), 0700) &&
	       add_metadata(set, view, folder->metadata);

	parts = folder->turns->pdata[turn];
	for (guint i = 0; done && i < parts->len; i++) {
		const struct part *part = parts->pdata[i];

		for (guint j = 0; done && j < part->files->len; j++)
			done = add_file(set, view, part_file(part, j));
	}
	return done || cannot_write(error) ? view : NULL;
}
