// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The stream files of one folder: what they hold, and which are damaged or missing. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "files.h"
#include "index.h"
#include "traces.h"

/* More than Linux allows. */
#define MAX_CPUS 16384

bool is_stream_name(const char *name)
{
	const char *number = strrchr(name, '_');

	return number && number[1] && !number[1 + strspn(number + 1, G_CSET_DIGITS)];
}

bool holds_only_requests(const char *stream_path)
{
	g_autofree char *name = g_path_get_basename(stream_path);

	return g_str_has_prefix(name, "requests_");
}

static void free_file(void *data)
{
	struct stream_file *file = data;

	g_clear_pointer(&file->gaps, g_array_unref);
	g_free(file->name);
	g_free(file->path);
	g_free(file);
}

static uint64_t end_of(const struct packet *packet)
{
	return packet->offset + packet->size;
}

/* Notes that nothing follows the file's latest packet until `next`. Returns its sound end. */
static uint64_t add_gap(struct stream_file *file, int fd, uint64_t next)
{
	struct gap gap = { file->last.offset, packet_sound_end(fd, &file->last, next), next };

	file->gaps = file->gaps ?: g_array_new(false, false, sizeof(gap));
	g_array_append_val(file->gaps, gap);
	return gap.end;
}

static void survey_end(struct stream_file *file, int fd)
{
	uint64_t end;

	file->readable = MIN(end_of(&file->last), file->size);
	if (!file->packets || end_of(&file->last) == file->size)
		return;
	end = add_gap(file, fd, file->size);
	if (end < file->last.offset + file->last.content_bits / 8)
		file->readable = end;
}

static void survey(struct stream_file *file, int fd, struct trace_totals *totals)
{
	g_autofree char *path = index_path(file->folder->path, file->name);
	struct index_check index;
	struct packet_walk walk;

	index_check_begin(&index, path, totals);
	packet_walk_begin(&walk, fd, file->folder->metadata);
	while (packet_walk_next(&walk)) {
		const struct packet *packet = &walk.packet;

		if (!file->packets++)
			file->first = *packet;
		else
			file->has_ties |= packet->begin == file->last.begin;
		if (packet->offset != end_of(&file->last)) {
			file->has_gaps = true;
			add_gap(file, fd, packet->offset);
		}
		file->skipped += packet->offset - MIN(packet->offset, end_of(&file->last));
		file->last = *packet;
		index_check_packet(&index, packet);
	}
	index_check_end(&index);
	file->size = walk.file_size;
	totals->bytes += file->size;
	file->damaged = file->has_gaps || end_of(&file->last) != file->size;
	survey_end(file, fd);
	file->indexed = index.count;
	file->wrong_index = index.wrong;
	file->folder->needs_view |= file->damaged || index.wrong || index.unreadable;
}

void streams_survey(struct ctf_folder *folder, GPtrArray *names, struct trace_totals *totals)
{
	folder->files = g_ptr_array_new_with_free_func(free_file);
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = g_build_filename(folder->path, name, NULL);
		struct stream_file *file;
		int fd;

		if (name[0] == '.' || !strcmp(name, METADATA_NAME) ||
		    (!is_stream_name(name) && g_file_test(path, G_FILE_TEST_IS_DIR)))
			continue;
		file = g_new0(struct stream_file, 1);
		file->name = g_strdup(name);
		file->path = g_steal_pointer(&path);
		file->folder = folder;
		g_ptr_array_add(folder->files, file);

		fd = file_open(file->path, totals);
		if (fd < 0) {
			folder->needs_view = true;
			if (is_stream_name(name))
				source_lacks(folder->trace->source, holds_only_requests(name));
			continue;
		}
		if (folder->metadata->known_layout)
			survey(file, fd, totals);
		close(fd);
	}
}

static void check_file(const struct stream_file *file, struct trace_totals *totals)
{
	g_autofree char *index = index_path(file->folder->path, file->name);

	/* A file such as notes.txt is left out, but nothing is lost with it. */
	if (file->duplicate || (!file->packets && !is_stream_name(file->name)))
		return;
	if (!file->damaged && file->indexed <= file->packets) {
		if (file->wrong_index)
			totals_warn(totals, "%s is damaged, so its stream was read without it",
				    index);
		return;
	}
	if (file->skipped)
		totals_warn(totals,
			    "%s is truncated or damaged: %" PRIu64 " of its %" PRIu64
			    " bytes were left out",
			    file->path, file->skipped + file->size - file->readable, file->size);
	else
		totals_warn(totals, TRUNCATED_FILE, file->path, file->readable);
	source_lacks(file->folder->trace->source, holds_only_requests(file->name));
}

static void warn_missing(struct ctf_folder *folder, const char *name, struct trace_totals *totals)
{
	g_autofree char *path = g_build_filename(folder->path, name, NULL);

	totals_warn(totals, MISSING_FILE, path);
	source_lacks(folder->trace->source, holds_only_requests(name));
}

/* False if an index is there without its stream file. */
static bool check_indexes(struct ctf_folder *folder, GHashTable *present,
			  struct trace_totals *totals)
{
	g_autofree char *path = g_build_filename(folder->path, INDEX_FOLDER, NULL);
	g_autoptr(GPtrArray) names = folder_names(path);
	bool all = true;

	for (guint i = 0; names && i < names->len; i++) {
		char *name = names->pdata[i];

		if (name[0] == '.' || !g_str_has_suffix(name, INDEX_SUFFIX))
			continue;
		name[strlen(name) - strlen(INDEX_SUFFIX)] = '\0';
		if (!is_stream_name(name) || g_hash_table_contains(present, name))
			continue;
		warn_missing(folder, name, totals);
		all = false;
	}
	return all;
}

/* LTTng gives most channels a stream on each CPU, and each stream a file, even if empty. */
static void check_cpus(struct ctf_folder *folder, struct trace_totals *totals)
{
	g_autoptr(GHashTable) streams =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct metadata *metadata = folder->metadata;
	uint64_t cpus = 1, expected;

	for (guint i = 0; i < folder->files->len; i++) {
		const struct stream_file *file = folder->files->pdata[i];

		if (file->packets && file->first.stream_instance < MAX_CPUS) {
			cpus = MAX(cpus, file->first.stream_instance + 1);
			g_hash_table_add(streams, g_strdup_printf("%" PRIu32 " %" PRIu64,
								  file->first.stream_class,
								  file->first.stream_instance));
		} else if (is_stream_name(file->name)) {
			g_hash_table_add(streams, g_strdup(file->name));
		}
	}
	expected = cpus * (metadata->classes->len - metadata->shared_classes) +
		   metadata->shared_classes;
	if (g_hash_table_size(streams) >= expected)
		return;
	totals_warn(totals, "%s lacks the files of %" PRIu64 " of its %" PRIu64 " streams",
		    folder->path, expected - g_hash_table_size(streams), expected);
	source_lacks(folder->trace->source, false);
}

void streams_check(struct ctf_folder *folder, struct trace_totals *totals)
{
	g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < folder->files->len; i++) {
		struct stream_file *file = folder->files->pdata[i];

		check_file(file, totals);
		/* A duplicate with a wrong index was overwritten by another file, so it is missing. */
		if (!file->duplicate || file->duplicate->folder != folder || !file->wrong_index)
			g_hash_table_add(present, file->name);
	}
	if (check_indexes(folder, present, totals) && folder->metadata->by_lttng)
		check_cpus(folder, totals);
}
