// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds the CTF traces under some folders. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"
#include "system/disk.h"
#include "text.h"
#include "traces.h"

/* A folder with streams, but no metadata of any use. */
struct orphan {
	char *path;
	uint8_t uuid[16];
	struct recording *recording;
};

struct search {
	struct trace_set *set;
	GHashTable *by_uuid, *visited;
	GArray *orphans;
	/* Traces, ours or not, and what is left of some. */
	unsigned int found;
};

static void free_folder(void *data)
{
	struct ctf_folder *folder = data;

	g_free(folder->path);
	g_clear_pointer(&folder->files, g_ptr_array_unref);
	g_ptr_array_unref(folder->turns);
	g_free(folder);
}

static void free_trace(void *data)
{
	struct ctf_trace *trace = data;

	g_ptr_array_unref(trace->folders);
	g_free(trace);
}

static struct ctf_trace *find_trace(struct search *search, const uint8_t *uuid)
{
	g_autoptr(GBytes) key = g_bytes_new(uuid, 16);

	return g_hash_table_lookup(search->by_uuid, key);
}

static struct ctf_trace *trace_of(struct search *search, const struct metadata *metadata)
{
	struct ctf_trace *trace =
		metadata->known_layout ? find_trace(search, metadata->uuid) : NULL;

	if (trace)
		return trace;
	trace = g_new0(struct ctf_trace, 1);
	trace->metadata = metadata;
	trace->folders = g_ptr_array_new_with_free_func(free_folder);
	trace->source = g_new0(struct source, 1);
	g_ptr_array_add(search->set->totals->sources, trace->source);
	g_ptr_array_add(search->set->traces, trace);
	if (metadata->known_layout)
		g_hash_table_insert(search->by_uuid, g_bytes_new(metadata->uuid, 16), trace);
	return trace;
}

static struct ctf_folder *add_folder(struct search *search, const char *path, GPtrArray *names,
				     const struct metadata *metadata, struct recording *recording)
{
	struct ctf_trace *trace = trace_of(search, metadata);
	struct ctf_folder *folder = g_new0(struct ctf_folder, 1);

	folder->path = g_strdup(path);
	folder->trace = trace;
	folder->metadata = metadata;
	folder->turns = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	folder->needs_view = metadata->rewritten;
	g_ptr_array_add(trace->folders, folder);
	trace->path = trace->path ?: folder->path;
	trace->recording = trace->recording ?: recording;
	if (metadata->damaged)
		source_lacks(trace->source, false);
	streams_survey(folder, names, search->set->totals);
	return folder;
}

/* Finds the UUID of the trace that a folder's streams are of. False if it has none. */
static bool holds_streams(const char *folder, GPtrArray *names, uint8_t *uuid)
{
	bool found = false;

	for (guint i = 0; !found && i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		struct packet packet;
		int fd;

		if (!is_stream_name(names->pdata[i]) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
			continue;
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (fd < 0)
			continue;
		found = packet_read_first(fd, &packet);
		if (found)
			memcpy(uuid, packet.uuid, sizeof(packet.uuid));
		close(fd);
	}
	return found;
}

/* False if the folder is no trace's. */
static bool add_trace(struct search *search, const char *folder, GPtrArray *names,
		      struct recording *recording)
{
	g_autofree char *path = g_build_filename(folder, METADATA_NAME, NULL);
	struct orphan orphan = { .recording = recording };
	bool has_metadata = file_exists(path) && !g_file_test(path, G_FILE_TEST_IS_DIR);
	struct metadata *metadata =
		has_metadata ? metadata_read(folder, search->set->totals) : NULL;

	if (metadata) {
		g_ptr_array_add(search->set->metadata, metadata);
		/* A kernel trace beside ours is not worth decoding. */
		if (metadata->ours)
			add_folder(search, folder, names, metadata, recording);
		else if (metadata->damaged && recording)
			recording_lacks(recording, false);
		return true;
	}
	if (!holds_streams(folder, names, orphan.uuid)) {
		if (has_metadata && recording)
			recording_lacks(recording, false);
		return has_metadata;
	}
	orphan.path = g_strdup(folder);
	g_array_append_val(search->orphans, orphan);
	return true;
}

static void adopt(struct search *search, const struct orphan *orphan)
{
	g_autoptr(GPtrArray) names = folder_names(orphan->path);
	struct ctf_trace *trace = find_trace(search, orphan->uuid);
	struct trace_totals *totals = search->set->totals;

	if (trace && names) {
		totals_warn(totals, "%s has no metadata of any use, and was read with %s",
			    orphan->path, trace->metadata->path);
		add_folder(search, orphan->path, names, trace->metadata, orphan->recording)
			->needs_view = true;
		return;
	}
	totals_warn(totals, "%s has no metadata of any use, so its events were left out",
		    orphan->path);
	if (orphan->recording)
		recording_lacks(orphan->recording, false);
}

static void search_folder(struct search *search, const char *folder, struct recording *recording)
{
	g_autoptr(GPtrArray) names = folder_names(folder);
	struct trace_totals *totals = search->set->totals;
	char *real;

	if (!names) {
		totals_warn(totals, "%s cannot be read, and was left out: %s", folder,
			    g_strerror(errno));
		if (recording)
			recording_lacks(recording, false);
		search->found++;
		return;
	}
	/* A folder may be named twice, or be reached again by a link. */
	real = realpath(folder, NULL);
	if (real && !g_hash_table_add(search->visited, real)) {
		search->found++;
		return;
	}
	recording = recording_in(search->set->recordings, folder, totals) ?: recording;
	if (add_trace(search, folder, names, recording)) {
		search->found++;
		return;
	}
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		struct stat status;

		/* Such as a link to a host's folder that is not mounted: this names it. */
		if (stat(path, &status))
			file_open(path, totals);
		else if (S_ISDIR(status.st_mode))
			search_folder(search, path, recording);
	}
}

static const char *unpacker_of(const char *path)
{
	if (g_regex_match_simple("\\.(tar(\\.\\w+)?|tgz|tbz2?|txz|tzst)$", path,
				 G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return "tar -xf";
	if (g_regex_match_simple("\\.zip$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return "unzip";
	return NULL;
}

static bool is_core_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	Elf32_Ehdr header;
	bool is_core = fd >= 0 && pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
		       !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_type == ET_CORE;

	if (fd >= 0)
		close(fd);
	return is_core;
}

static bool check_is_folder(const char *path, GError **error)
{
	g_autofree char *word = text_for_shell(path);
	struct stat status;
	int reason = stat(path, &status) ? errno : ENOTDIR;

	if (reason == ENOTDIR && g_file_test(path, G_FILE_TEST_IS_DIR))
		return true;
	if (reason == ENOTDIR && unpacker_of(path))
		g_set_error(error, READ_ERROR, READ_ERROR_FAILED,
			    "%s is an archive. Unpack it with `%s %s`, and name the folder", path,
			    unpacker_of(path), word);
	else if (reason == ENOTDIR && S_ISREG(status.st_mode) && is_core_file(path))
		g_set_error(error, READ_ERROR, READ_ERROR_FAILED,
			    "%s is a core file. Run `rdma-trace dump --core %s`", path, word);
	else
		g_set_error(error, READ_ERROR, READ_ERROR_FAILED, "cannot read the folder %s: %s",
			    path, g_strerror(reason));
	return false;
}

static bool search_paths(struct search *search, char *const *paths, GError **error)
{
	for (char *const *path = paths; *path; path++) {
		unsigned int before = search->found;

		if (!check_is_folder(*path, error))
			return false;
		search_folder(search, *path, NULL);
		if (search->found == before && paths[1])
			totals_warn(search->set->totals, "%s holds no trace", *path);
	}
	if (!search->found)
		g_set_error(error, READ_ERROR, READ_ERROR_EMPTY,
			    "%s holds no trace: there is no metadata file in or under it",
			    paths[0]);
	return search->found;
}

/* LTTng names its session in the metadata. The ring has none, and numbers its files. */
static bool made_by_record(const struct ctf_trace *trace)
{
	const struct ctf_folder *folder = trace->folders->pdata[0];

	if (trace->metadata->session)
		return g_str_has_prefix(trace->metadata->session, RECORDING_PREFIX);
	for (guint i = 0; i < folder->files->len; i++)
		if (g_regex_match_simple("^(requests|objects|failures)_0_\\d+$",
					 ((struct stream_file *)folder->files->pdata[i])->name,
					 G_REGEX_RAW, 0))
			return true;
	return false;
}

static bool has_known_layout(const struct ctf_trace *trace)
{
	for (guint i = 0; i < trace->folders->len; i++)
		if (!((const struct ctf_folder *)trace->folders->pdata[i])->metadata->layout)
			return false;
	return true;
}

static void examine(struct trace_set *set, struct ctf_trace *trace)
{
	if (!trace->recording && made_by_record(trace))
		trace->recording = recording_around(set->recordings, trace->path,
						    trace->metadata->session, set->totals);
	if (trace->recording)
		g_ptr_array_add(trace->recording->sources, trace->source);
	trace->direct = has_known_layout(trace);
	parts_make(set, trace);
	for (guint i = 0; trace->metadata->known_layout && i < trace->folders->len; i++)
		streams_check(trace->folders->pdata[i], set->totals);
}

static void clear_orphan(void *orphan)
{
	g_free(((struct orphan *)orphan)->path);
}

bool trace_set_find(struct trace_set *set, char *const *paths, struct trace_totals *totals,
		    GError **error)
{
	g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	g_autoptr(GHashTable) by_uuid = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							      (GDestroyNotify)g_bytes_unref, NULL);
	g_autoptr(GArray) orphans = g_array_new(false, false, sizeof(struct orphan));
	struct search search = { set, by_uuid, visited, orphans };

	g_array_set_clear_func(orphans, clear_orphan);
	*set = (struct trace_set){
		.totals = totals,
		.traces = g_ptr_array_new_with_free_func(free_trace),
		.metadata = g_ptr_array_new_with_free_func((GDestroyNotify)metadata_free),
		.recordings = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free),
		.parts = g_ptr_array_new_with_free_func((GDestroyNotify)part_free),
		.streams = g_ptr_array_new(),
	};
	if (!search_paths(&search, paths, error))
		return false;
	for (guint i = 0; i < orphans->len; i++)
		adopt(&search, &g_array_index(orphans, struct orphan, i));
	for (guint i = 0; i < set->traces->len; i++)
		examine(set, set->traces->pdata[i]);
	return true;
}

void trace_set_clear(struct trace_set *set)
{
	if (set->scratch)
		folder_remove(set->scratch);
	g_free(set->scratch);
	g_ptr_array_unref(set->streams);
	g_ptr_array_unref(set->parts);
	g_ptr_array_unref(set->recordings);
	g_ptr_array_unref(set->traces);
	g_ptr_array_unref(set->metadata);
}
