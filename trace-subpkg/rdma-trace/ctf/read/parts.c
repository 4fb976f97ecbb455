// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Puts the files of each stream in order. libbabeltrace2 can do that, but it
 * gives up on all of them at the first damage, takes a copy with no index for
 * new packets, and needs time that grows with the square of their number.
 */
#include <string.h>

#include "traces.h"

/* Up to here, ordering a part's packets takes far less than decoding them. */
#define PART_PACKETS 8192

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct part *part_new(struct trace_set *set, struct ctf_folder *folder)
{
	struct part *part = g_new0(struct part, 1);

	part->folder = folder;
	part->files = g_ptr_array_new();
	g_ptr_array_add(set->parts, part);
	return part;
}

void part_free(struct part *part)
{
	g_ptr_array_unref(part->files);
	g_free(part);
}

/* Of files with the same packets, the soundest comes first. */
static int in_order(const void *left, const void *right)
{
	const struct stream_file *a = *(void *const *)left, *b = *(void *const *)right;
	const int keys[] = {
		COMPARE(a->first.stream_class, b->first.stream_class),
		COMPARE(a->first.stream_instance, b->first.stream_instance),
		COMPARE(a->first.number, b->first.number),
		COMPARE(b->last.end, a->last.end),
		COMPARE(b->last.number, a->last.number),
		COMPARE(a->damaged, b->damaged),
		COMPARE(a->wrong_index, b->wrong_index),
		COMPARE(b->indexed, a->indexed),
		COMPARE(strlen(a->name), strlen(b->name)),
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i])
			return keys[i];
	return 0;
}

static struct stream_file *last_file(const struct part *part)
{
	return part_file(part, part->files->len - 1);
}

static bool is_plain(const struct stream_file *file)
{
	/* The library orders the packets of several files by the times that they begin. */
	return !file->damaged && !file->has_ties;
}

static bool can_join(struct trace_set *set, const struct part *part, const struct stream_file *file)
{
	const struct stream_file *before = last_file(part);

	return file->folder == part->folder && is_plain(before) && is_plain(file) &&
	       file->first.number > before->last.number && file->first.begin > before->last.begin &&
	       (file->folder->trace->direct || part->packets + file->packets <= PART_PACKETS ||
		!scratch_make(set, NULL));
}

/* Gives it the folder's first turn that has no part of its stream. */
static void take_turn(struct part *part)
{
	GPtrArray *turns = part->folder->turns;
	guint turn = 0;

	for (; turn < turns->len; turn++) {
		const GPtrArray *parts = turns->pdata[turn];

		if (!same_stream(part_file(parts->pdata[parts->len - 1], 0), part_file(part, 0)))
			break;
	}
	if (turn == turns->len)
		g_ptr_array_add(turns, g_ptr_array_new());
	g_ptr_array_add(turns->pdata[turn], part);
	part->folder->needs_view |= turn > 0;
}

static void count_between(struct part *part, const struct packet *before,
			  const struct packet *first)
{
	if (first->number <= before->number) {
		part->repeated = before->number - first->number + 1;
		return;
	}
	part->lost_packets = first->number - before->number - 1;
	part->lost_events = first->lost_events - MIN(first->lost_events, before->lost_events);
}

/* before is the stream's latest part, or NULL. */
static struct part *begin_part(struct trace_set *set, struct part *before, struct stream_file *file)
{
	struct part *part = part_new(set, file->folder);

	g_ptr_array_add(part->files, file);
	take_turn(part);
	if (before) {
		before->next = part;
		count_between(part, &last_file(before)->last, &file->first);
	} else {
		g_ptr_array_add(set->streams, part);
		part->lacks_start = file->first.number;
		part->lost_events = file->first.number ? 0 : file->first.lost_events;
	}
	return part;
}

static void check_start(struct trace_set *set, const struct stream_file *file)
{
	struct ctf_trace *trace = file->folder->trace;

	if (!file->first.number)
		return;
	source_lacks(trace->source, holds_only_requests(file->name));
	recording_lacks_start(trace->recording, trace->path, set->totals);
}

static void check_gap(struct trace_set *set, const struct stream_file *before,
		      const struct stream_file *file)
{
	struct ctf_trace *trace = file->folder->trace;

	if (file->first.number <= before->last.number + 1)
		return;
	source_lacks(trace->source, holds_only_requests(file->name));
	totals_warn(set->totals, "the events between %s and %s are missing", before->path,
		    file->path);
}

/* Each snapshot of the ring has a new state dump under the old one's numbers. The latest counts. */
static bool is_covered(const struct stream_file *file, const struct stream_file *before)
{
	return file->last.number <= before->last.number ||
	       (file->first.number == before->first.number && file->last.end &&
		file->last.end < before->last.end);
}

static void leave_out(struct trace_set *set, struct stream_file *file,
		      const struct stream_file *duplicate)
{
	file->duplicate = duplicate;
	file->folder->needs_view = true;
	/* Snapshots and copies of a folder are expected to overlap. */
	if (file->folder == duplicate->folder)
		totals_warn(set->totals, "%s repeats %s, and was left out", file->path,
			    duplicate->path);
}

static GPtrArray *files_in_order(const struct ctf_trace *trace)
{
	GPtrArray *files = g_ptr_array_new();

	for (guint i = 0; i < trace->folders->len; i++) {
		const struct ctf_folder *folder = trace->folders->pdata[i];

		for (guint j = 0; j < folder->files->len; j++)
			if (((struct stream_file *)folder->files->pdata[j])->packets)
				g_ptr_array_add(files, folder->files->pdata[j]);
	}
	g_ptr_array_sort(files, in_order);
	return files;
}

void parts_make(struct trace_set *set, struct ctf_trace *trace)
{
	g_autoptr(GPtrArray) files = files_in_order(trace);
	struct part *part = NULL;

	for (guint i = 0; i < files->len; i++) {
		struct stream_file *file = files->pdata[i];

		if (part && !same_stream(last_file(part), file))
			part = NULL;
		if (part && is_covered(file, last_file(part))) {
			leave_out(set, file, last_file(part));
			continue;
		}
		if (part)
			check_gap(set, last_file(part), file);
		else
			check_start(set, file);
		if (part && can_join(set, part, file))
			g_ptr_array_add(part->files, file);
		else
			part = begin_part(set, part, file);
		part->packets += file->packets;
	}
}
