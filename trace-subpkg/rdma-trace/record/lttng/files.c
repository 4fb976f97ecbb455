// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include "backend.h"
#include "ctf/read/files.h"
#include "ctf/read/traces.h"

#define METADATA_PATIENCE_US (20 * G_USEC_PER_SEC)

static bool has_whole_metadata(const char *folder)
{
	struct trace_totals totals;
	struct metadata *metadata;
	bool whole;

	trace_totals_init(&totals);
	metadata = metadata_read(folder, &totals);
	whole = metadata && metadata->ours && !metadata->damaged;
	g_clear_pointer(&metadata, metadata_free);
	trace_totals_clear(&totals);
	return whole;
}

void lttng_files_await_metadata(const struct settings *settings)
{
	gint64 deadline = g_get_monotonic_time() + METADATA_PATIENCE_US;
	g_autofree char *folder = g_strdup_printf("%s/ust/uid/%u/%zu-bit", settings->folder,
						  getuid(), 8 * sizeof(long));

	/* In a user namespace the daemon knows us by another number. */
	while (file_exists(folder) && !has_whole_metadata(folder) && room_in(folder) &&
	       g_get_monotonic_time() < deadline)
		g_usleep(2000);
	recorder_say_busy();
}

/* babeltrace2 refuses a whole trace for one such packet. */
static bool cut_off_half_packet(const struct stream_file *file)
{
	uint64_t end = file->last.offset + file->last.size;

	return file->damaged && is_stream_name(file->name) &&
	       !truncate(file->path, end > file->size ? file->last.offset : end);
}

/* Returns whether a file was cut short. The stop ends a packet in each stream, so none is empty. */
static bool check_folder(const struct settings *settings, const struct ctf_folder *folder)
{
	bool cut = false, has_requests = false;

	for (guint i = 0; i < folder->files->len; i++) {
		const struct stream_file *file = folder->files->pdata[i];

		cut |= cut_off_half_packet(file) || (!file->size && !settings->flight);
		has_requests |= holds_only_requests(file->name);
	}
	if (settings->level == RDMA_LEVEL_DEBUG && !has_requests)
		notes_add_problem("LTTng had no room in /dev/shm for the requests of %s",
				  folder->path);
	return cut;
}

static bool ends_early(const struct part *part, int64_t stopped)
{
	while (part->next)
		part = part->next;
	return part_file(part, part->files->len - 1)->last.end / 1000 < (uint64_t)stopped;
}

static void check_set(const struct settings *settings, const struct trace_set *set, int64_t stopped)
{
	bool cut = false;

	for (guint i = 0; i < set->traces->len; i++) {
		const struct ctf_trace *trace = set->traces->pdata[i];

		cut |= check_folder(settings, trace->folders->pdata[0]);
	}
	for (guint i = 0; !settings->flight && i < set->streams->len; i++)
		cut |= ends_early(set->streams->pdata[i], stopped);
	if (cut)
		notes_add_problem("LTTng could not write all events, so the trace is cut short");
}

void lttng_files_check(const struct settings *settings, int64_t stopped)
{
	struct trace_totals totals;
	struct trace_set set;

	trace_totals_init(&totals);
	if (trace_set_find(&set, (char *[]){ settings->folder, NULL }, &totals, NULL))
		check_set(settings, &set, stopped);
	trace_set_clear(&set);
	trace_totals_clear(&totals);
}

void lttng_files_remove(const struct settings *settings)
{
	g_autofree char *streams = g_build_filename(settings->folder, "ust", NULL);

	folder_remove(streams);
}
