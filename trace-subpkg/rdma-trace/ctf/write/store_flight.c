// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <unistd.h>

#include "store_flight.h"
#include "store_parts.h"

#define SLOTS 32

struct written_file {
	/* As it is on the disk. The store may have added to it since, or have dropped it. */
	struct file file;
	/* A bit for each slot whose write has it. */
	uint32_t slots;
};

struct flight_trace {
	struct store *store;
	char *folder;
	bool has_metadata;
	/* For each series: of struct written_file, by their numbers. */
	GQueue files[RING_STATE];
	struct {
		uint64_t events;
		bool lacks_objects;
	} states[SLOTS];
};

struct flight_trace *flight_trace_new(struct store *store, const char *folder)
{
	struct flight_trace *trace = g_new0(struct flight_trace, 1);

	trace->store = store;
	trace->folder = g_strdup(folder);
	return trace;
}

void flight_trace_free(struct flight_trace *trace)
{
	for (enum ring_pool pool = 0; pool < RING_STATE; pool++)
		g_queue_clear_full(&trace->files[pool], g_free);
	g_free(trace->folder);
	g_free(trace);
}

static void remove_file(const struct flight_trace *trace, const char *name)
{
	g_autofree char *path = g_build_filename(trace->folder, name, NULL);

	unlink(path);
}

static int by_number(const void *left, const void *right)
{
	const struct file *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static int in_order(const void *left, const void *right, void *unused)
{
	return by_number(left, right);
}

static bool is_in_memory(struct series *series, const struct file *file)
{
	return file->number == series->number ||
	       g_queue_find_custom(&series->files, file, by_number);
}

static void empty_slot(struct flight_trace *trace, struct series *series, unsigned int slot)
{
	GQueue *files = &trace->files[series->pool];

	for (GList *item = files->head, *next; item; item = next) {
		struct written_file *written = item->data;
		g_autofree char *name = NULL;

		next = item->next;
		written->slots &= ~(UINT32_C(1) << slot);
		if (written->slots || is_in_memory(series, &written->file))
			continue;
		name = series_file_name(series->pool, "0_%u", written->file.number);
		remove_file(trace, name);
		g_queue_delete_link(files, item);
		g_free(written);
	}
}

static void put_events(struct flight_trace *trace, enum ring_pool pool, const struct file *file,
		       unsigned int slot, struct store_totals *totals)
{
	g_autofree char *name = series_file_name(pool, "0_%u", file->number);
	const GList *item = g_queue_find_custom(&trace->files[pool], file, by_number);
	struct written_file *written = item ? item->data : NULL;

	if (written)
		written->slots |= UINT32_C(1) << slot;
	if (file->size == (written ? written->file.size : 0))
		return;
	if (!store_put_file(trace->folder, name, file->bytes, file->size, totals)) {
		totals->lost += file->events - (written ? written->file.events : 0);
		return;
	}
	if (!written) {
		written = g_new(struct written_file, 1);
		*written = (struct written_file){ *file, UINT32_C(1) << slot };
		g_queue_insert_sorted(&trace->files[pool], written, in_order, NULL);
	}
	written->file = *file;
	written->file.bytes = NULL;
}

/* A skipped packet number is how CTF says that events between two times are gone. */
static void put_marks(struct flight_trace *trace, enum ring_pool pool, struct store_totals *totals)
{
	struct ctf_stream gaps = { trace->store->uuid, trace->store->instances++ };
	g_autofree char *name = series_file_name(pool, "gaps");
	const struct file *first = g_queue_peek_head(&trace->files[pool]);

	if (first && first->number)
		store_put_drop_mark(trace->store, pool, first->begin, trace->folder, totals);
	for (const GList *item = trace->files[pool].head; item && item->next; item = item->next) {
		const struct file *before = item->data, *after = item->next->data;

		if (after->number == before->number + 1 && after->begin == before->end)
			continue;
		stream_mark(&gaps, before->end);
		gaps.count.packets++;
		stream_mark(&gaps, after->begin);
	}
	if (gaps.count.bytes)
		store_put_file(trace->folder, name, gaps.buffer, gaps.count.bytes, totals);
	else
		remove_file(trace, name);
	g_free(gaps.buffer);
}

/* The newest first, in case the disk fills. */
static void put_series(struct flight_trace *trace, enum ring_pool pool, unsigned int slot,
		       struct store_totals *totals)
{
	const struct series *series = &trace->store->series[pool];
	struct file growing = series_growing_file(series);

	put_events(trace, pool, &growing, slot, totals);
	for (const GList *item = series->files.tail; item; item = item->prev)
		put_events(trace, pool, item->data, slot, totals);
	put_marks(trace, pool, totals);
	for (const GList *item = trace->files[pool].head; item; item = item->next)
		totals->events += ((const struct file *)item->data)->events;
}

static void put_state(struct flight_trace *trace, unsigned int slot, uint64_t now,
		      struct store_totals *totals)
{
	g_autofree char *name = series_file_name(RING_STATE, "%u", slot);

	remove_file(trace, name);
	trace->states[slot].events =
		store_put_state(trace->store, trace->folder, slot, now, totals);
	trace->states[slot].lacks_objects = totals->lacks_objects;
	for (unsigned int i = 0; i < SLOTS; i++) {
		totals->events += trace->states[i].events;
		totals->lacks_objects |= trace->states[i].lacks_objects;
	}
}

void flight_trace_write(struct flight_trace *trace, unsigned int slot, uint64_t now,
			struct store_totals *totals)
{
	store_mark_end(trace->store, now);
	*totals = trace->store->totals;
	for (enum ring_pool pool = 0; pool < RING_STATE; pool++)
		empty_slot(trace, &trace->store->series[pool], slot);
	if (!trace->has_metadata && !store_put_metadata(trace->store, trace->folder, totals))
		return;
	trace->has_metadata = true;
	put_series(trace, RING_FAILURES, slot, totals);
	put_state(trace, slot, now, totals);
	put_series(trace, RING_OBJECTS, slot, totals);
	put_series(trace, RING_REQUESTS, slot, totals);
}
