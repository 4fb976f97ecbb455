// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "folders.h"
#include "notes.h"
#include "packets.h"

struct stream_file {
	char *name, *path;
	struct stream_survey survey;
};

static void free_stream_file(void *data)
{
	struct stream_file *file = data;

	g_free(file->name);
	g_free(file->path);
	g_free(file);
}

static void free_trace(void *data)
{
	struct ctf_trace *trace = data;

	g_free(trace->path);
	g_ptr_array_unref(trace->folders);
	g_hash_table_unref(trace->first_packets[false]);
	g_hash_table_unref(trace->first_packets[true]);
	g_free(trace);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, so that the output does not depend on the file system. */
static GPtrArray *list_folder(const char *path, GError **error)
{
	DIR *dir = opendir(path);
	GPtrArray *names;
	const struct dirent *entry;

	if (!dir) {
		g_set_error(error, READ_ERROR, READ_ERROR_FAILED, "cannot read the folder %s: %s",
			    path, g_strerror(errno));
		return NULL;
	}
	names = g_ptr_array_new_with_free_func(g_free);
	while ((entry = readdir(dir)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(dir);
	g_ptr_array_sort(names, by_name);
	return names;
}

static bool is_cut(const struct stream_survey *survey)
{
	return survey->whole < survey->size;
}

static const char *scratch_path(struct trace_set *set, const char *folder, const char *name)
{
	set->scratch = g_slist_prepend(set->scratch, g_build_filename(folder, name, NULL));
	return set->scratch->data;
}

static bool link_into(struct trace_set *set, const char *copy, const char *folder, const char *name,
		      GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *target = realpath(path, NULL);

	if (target && !symlink(target, scratch_path(set, copy, name)))
		return true;
	g_set_error(error, READ_ERROR, READ_ERROR_FAILED, "cannot link %s into %s: %s", path, copy,
		    g_strerror(errno));
	return false;
}

/* A private folder with links to the sound files and copies of the others. */
static char *mended_copy(struct trace_set *set, const char *folder, GPtrArray *files,
			 GError **error)
{
	char *copy = g_dir_make_tmp("rdma-trace-XXXXXX", error);
	bool done;

	if (!copy)
		return NULL;
	set->scratch = g_slist_prepend(set->scratch, copy);
	done = link_into(set, copy, folder, "metadata", error);
	for (guint i = 0; done && i < files->len; i++) {
		struct stream_file *file = files->pdata[i];

		if (!is_cut(&file->survey))
			done = link_into(set, copy, folder, file->name, error);
		else if (file->survey.packets)
			done = stream_mend(file->path, &file->survey,
					   scratch_path(set, copy, file->name), error);
	}
	return done ? g_strdup(copy) : NULL;
}

static struct ctf_trace *new_trace(struct trace_set *set, const char *folder)
{
	struct ctf_trace *trace = g_new0(struct ctf_trace, 1);

	trace->path = g_strdup(folder);
	trace->folders = g_ptr_array_new_with_free_func(g_free);
	for (size_t i = 0; i < G_N_ELEMENTS(trace->first_packets); i++)
		trace->first_packets[i] =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_ptr_array_add(set->traces, trace);
	return trace;
}

static struct ctf_trace *trace_with_uuid(struct trace_set *set, const uint8_t *uuid,
					 const char *folder)
{
	g_autoptr(GBytes) key = g_bytes_new(uuid, 16);

	if (!g_hash_table_contains(set->by_uuid, key))
		g_hash_table_insert(set->by_uuid, g_bytes_ref(key), new_trace(set, folder));
	return g_hash_table_lookup(set->by_uuid, key);
}

bool holds_only_requests(const char *stream_path)
{
	g_autofree char *name = g_path_get_basename(stream_path);

	return g_str_has_prefix(name, "requests_");
}

static void note_packets(struct ctf_trace *trace, const struct stream_file *file)
{
	GHashTable *firsts = trace->first_packets[holds_only_requests(file->name)];
	const struct stream_survey *survey = &file->survey;
	void *first;

	trace->packets += survey->packets;
	if (!g_hash_table_lookup_extended(firsts, &survey->stream, NULL, &first) ||
	    survey->first_packet < GPOINTER_TO_SIZE(first))
		g_hash_table_insert(firsts,
				    memcpy(g_new(uint64_t, 1), &survey->stream, sizeof(uint64_t)),
				    GSIZE_TO_POINTER(survey->first_packet));
}

static bool add_streams(struct trace_set *set, const char *folder, GPtrArray *files, GError **error)
{
	struct ctf_trace *trace = NULL;
	bool damaged = false, cut = false;
	char *readable;

	for (guint i = 0; i < files->len; i++) {
		const struct stream_file *file = files->pdata[i];
		const struct stream_survey *survey = &file->survey;

		cut |= is_cut(survey);
		/* A file such as notes.txt is left out, but nothing is lost with it. */
		if (survey->ends_early || (is_cut(survey) && survey->packets) ||
		    (is_cut(survey) && g_regex_match_simple("_[0-9]+$", file->name, 0, 0))) {
			g_ptr_array_add(
				set->totals->warnings,
				g_strdup_printf("%s is truncated or damaged: only its first "
						"%" G_GUINT64_FORMAT " bytes were read",
						file->path, survey->readable));
			damaged = true;
		}
		if (!survey->packets)
			continue;
		trace = trace ?: trace_with_uuid(set, survey->uuid, folder);
		note_packets(trace, file);
	}
	if (!trace)
		return true;
	trace->damaged |= damaged;
	readable = cut ? mended_copy(set, folder, files, error) : g_strdup(folder);
	if (readable)
		g_ptr_array_add(trace->folders, readable);
	return readable;
}

static bool mentions(const char *metadata, size_t size, const char *word)
{
	return memmem(metadata, size, word, strlen(word));
}

static const char *flaw_of(const char *metadata, size_t size)
{
	bool has_clock = mentions(metadata, size, "clock {");

	if (!has_clock && mentions(metadata, size, "\"preamble\""))
		return "is CTF 2, so its trace was left out. Record with `rdma-trace record`, or "
		       "`lttng create --trace-format=ctf-1.8`";
	if (!has_clock || metadata_is_cut(metadata, size))
		return "is truncated or damaged, so its trace was left out";
	return NULL;
}

static bool add_trace(struct trace_set *set, const char *folder, GPtrArray *names, GError **error)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(free_stream_file);
	g_autofree char *path = g_build_filename(folder, "metadata", NULL), *metadata = NULL;
	const char *flaw;
	size_t size;

	if (!g_file_get_contents(path, &metadata, &size, error))
		return false;
	flaw = flaw_of(metadata, size);
	if (flaw) {
		g_ptr_array_add(set->totals->warnings, g_strdup_printf("%s %s", path, flaw));
		return true;
	}
	/* A kernel trace beside ours is not worth decoding. */
	if (!mentions(metadata, size, "rdma_core_") && !mentions(metadata, size, "ust_tracef"))
		return true;
	/* babeltrace2 lays out its packets otherwise, so a trace that it wrote goes unchecked. */
	if (!mentions(metadata, size, "event_header_compact")) {
		g_ptr_array_add(new_trace(set, folder)->folders, g_strdup(folder));
		return true;
	}

	for (guint i = 0; i < names->len; i++) {
		struct stream_file *file = g_new0(struct stream_file, 1);

		file->name = g_strdup(names->pdata[i]);
		file->path = g_build_filename(folder, file->name, NULL);
		if (file->name[0] == '.' || !strcmp(file->name, "metadata") ||
		    !g_file_test(file->path, G_FILE_TEST_IS_REGULAR)) {
			free_stream_file(file);
			continue;
		}
		g_ptr_array_add(files, file);
		if (!stream_survey(file->path, &file->survey, error))
			return false;
	}
	return add_streams(set, folder, files, error);
}

/* Counts in *found every trace, ours or not. */
static bool search(struct trace_set *set, const char *folder, unsigned int *found, GError **error)
{
	g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
	g_autoptr(GPtrArray) names = list_folder(folder, error);
	char *real;

	if (!names)
		return false;
	/* A folder may be named twice, or be reached again by a link. */
	real = realpath(folder, NULL);
	if (real && !g_hash_table_add(set->visited, real)) {
		++*found;
		return true;
	}
	notes_read_file(set->totals, folder);
	if (g_file_test(metadata, G_FILE_TEST_IS_REGULAR)) {
		++*found;
		return add_trace(set, folder, names, error);
	}
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);

		if (g_file_test(path, G_FILE_TEST_IS_DIR) && !search(set, path, found, error))
			return false;
	}
	return true;
}

bool trace_set_find(struct trace_set *set, char *const *paths, struct trace_totals *totals,
		    GError **error)
{
	*set = (struct trace_set){
		.traces = g_ptr_array_new_with_free_func(free_trace),
		.by_uuid = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						 (GDestroyNotify)g_bytes_unref, NULL),
		.visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
		.totals = totals,
	};
	for (; *paths; paths++) {
		unsigned int found = 0;

		if (!search(set, *paths, &found, error))
			return false;
		if (!found) {
			g_set_error(error, READ_ERROR, READ_ERROR_EMPTY,
				    "%s holds no trace: there is no metadata file in or under it",
				    *paths);
			return false;
		}
	}
	return true;
}

void trace_set_clear(struct trace_set *set)
{
	for (GSList *item = set->scratch; item; item = item->next)
		remove(item->data);
	g_slist_free_full(set->scratch, g_free);
	g_ptr_array_unref(set->traces);
	g_hash_table_unref(set->by_uuid);
	g_hash_table_unref(set->visited);
}

static gboolean is_nonzero(void *key, void *value, void *unused)
{
	return value != NULL;
}

bool ctf_trace_lacks_start(const struct ctf_trace *trace, bool of_requests)
{
	return g_hash_table_find(trace->first_packets[of_requests], is_nonzero, NULL);
}
