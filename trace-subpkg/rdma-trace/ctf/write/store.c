// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store_parts.h"
#include "system/disk.h"

/* A reader has all the files open at once, and the limit is kept to within one. */
#define FILES 32
#define SMALLEST_FILE (2 * STREAM_STEP)
#define WRITE_SIZE (256 * KIB)

char *series_file_name(enum ring_pool pool, const char *format, ...)
{
	/* Readers know by "requests_" that a loss there spares the objects. */
	static const char *const names[] = { "requests", "objects", "failures", "state" };
	g_autofree char *rest = NULL;
	va_list arguments;

	va_start(arguments, format);
	rest = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_strjoin("_", names[pool], rest, NULL);
}

struct file series_growing_file(const struct series *series)
{
	const struct ctf_stream *stream = &series->stream;

	return (struct file){ series->number,	    stream->buffer, stream->count.bytes,
			      stream->count.events, series->begin,  stream->time };
}

/* All or nothing. */
static bool write_at(int fd, const char *bytes, size_t size, uint64_t offset,
		     struct store_totals *totals)
{
	size_t done = 0;
	ssize_t count;

	while (fd >= 0 && done < size &&
	       (count = pwrite(fd, bytes + done, size - done, offset + done)) > 0)
		done += count;
	if (done == size)
		return true;
	totals->error = errno;
	(void)!ftruncate(fd, offset);
	return false;
}

/* Writes under a hidden name and renames, so that a reader finds all of it or nothing. */
bool store_put_file(const char *folder, const char *name, const char *bytes, size_t size,
		    struct store_totals *totals)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *hidden = g_strdup_printf("%s/.%s", folder, name);
	int fd = open(hidden, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	bool written = write_at(fd, bytes, size, 0, totals);

	if (fd >= 0 && (close(fd) || (written && rename(hidden, path)))) {
		totals->error = errno;
		written = false;
	}
	if (!written)
		unlink(hidden);
	return written;
}

bool store_put_metadata(const struct store *store, const char *folder, struct store_totals *totals)
{
	mkdir(folder, 0700);
	return store_put_file(folder, "metadata", store->metadata, strlen(store->metadata), totals);
}

/* A stream that lacks its first packet is how CTF says that earlier events are gone. */
bool store_put_drop_mark(const struct store *store, enum ring_pool pool, uint64_t until,
			 const char *folder, struct store_totals *totals)
{
	struct ctf_stream mark = { store->uuid, pool, .count.packets = 1 };
	g_autofree char *name = series_file_name(pool, "dropped");
	bool written;

	stream_mark(&mark, until);
	written = store_put_file(folder, name, mark.buffer, mark.count.bytes, totals);
	g_free(mark.buffer);
	return written;
}

static bool declares_all_objects(const struct store *store)
{
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		if (pool_of(event_type(id)) == RING_OBJECTS && !event_type(id)->is_dumped &&
		    !store->options.declared[id])
			return false;
	return true;
}

uint64_t store_put_state(struct store *store, const char *folder, unsigned int number, uint64_t now,
			 struct store_totals *totals)
{
	uint64_t until =
		declares_all_objects(store) ?
			MAX(store->series[RING_OBJECTS].dropped_until, store->options.attached) :
			UINT64_MAX;
	struct state_dump dump = { until, now, MIN(store->options.state_size, largest_file()) };
	struct ctf_stream stream = { store->uuid, number ? store->instances++ : STATE_INSTANCE };
	g_autofree char *name = series_file_name(RING_STATE, "%u", number);
	bool written;

	totals->lacks_objects = !state_write(store->options.state, &dump, &stream);
	written = stream.count.events &&
		  store_put_file(folder, name, stream.buffer, stream.count.bytes, totals);
	g_free(stream.buffer);
	return written ? stream.count.events : 0;
}

static void update_state(struct store *store)
{
	store->state_events = store_put_state(store, store->options.folder, 0, 0, &store->totals) ?:
				      store->state_events;
}

static void free_file(void *data)
{
	struct file *file = data;

	g_free(file->bytes);
	g_free(file);
}

/* The first failures are the likeliest cause of the rest, so they stay. */
static guint files_that_stay(const struct series *series)
{
	return series->pool == RING_FAILURES;
}

static bool can_drop(const struct series *series)
{
	return series->files.length > files_that_stay(series);
}

static void close_file(void *fd, void *unused)
{
	close(GPOINTER_TO_INT(fd));
}

/* A file system frees the blocks at the last close, and may wait long for the disk there. */
static void delete_file(struct store *store, const char *name, bool at_once)
{
	g_autofree char *path = g_build_filename(store->options.folder, name, NULL);
	/* Bounded, or a slow disk would hold more and more that no name shows. */
	int fd = at_once || g_thread_pool_unprocessed(store->closer) >= FILES / 4 ?
			 -1 :
			 open(path, O_RDONLY | O_CLOEXEC);

	unlink(path);
	if (fd >= 0)
		g_thread_pool_push(store->closer, GINT_TO_POINTER(fd), NULL);
}

static void mark_drop(struct store *store, struct series *series)
{
	series->is_marked =
		series->is_marked || store_put_drop_mark(store, series->pool, series->dropped_until,
							 store->options.folder, &store->totals);
}

static void drop_oldest(struct store *store, struct series *series, bool disk_is_full)
{
	struct file *file = g_queue_pop_nth(&series->files, files_that_stay(series));

	series->size -= file->size;
	series->dropped_until = file->end;
	store->totals.dropped[series->pool] += file->events;
	if (store->options.folder) {
		g_autofree char *name = series_file_name(series->pool, "0_%u", file->number);

		/* Write the objects and the mark before deleting, in case we are killed between. */
		if (series->pool == RING_OBJECTS)
			update_state(store);
		mark_drop(store, series);
		delete_file(store, name, disk_is_full);
		mark_drop(store, series);
	}
	free_file(file);
}

/* Requests are dropped first, unless failures or objects exceed their share of the size. */
static struct series *next_to_drop(struct store *store)
{
	struct series *failures = &store->series[RING_FAILURES];
	struct series *objects = &store->series[RING_OBJECTS];
	struct series *requests = &store->series[RING_REQUESTS];

	if (can_drop(failures) && failures->size > store->options.size / 8)
		return failures;
	if (can_drop(objects) && (objects->size > store->options.size / 4 || !can_drop(requests)))
		return objects;
	return can_drop(requests) ? requests : can_drop(failures) ? failures : NULL;
}

/* With room for the files that are still growing. */
static uint64_t promised_size(const struct store *store)
{
	uint64_t size = 0;

	for (enum ring_pool pool = 0; pool < RING_STATE; pool++)
		size += store->series[pool].size + store->file_size;
	return size;
}

static bool append(struct store *store, struct series *series)
{
	const struct ctf_stream *stream = &series->stream;

	if (series->fd < 0) {
		g_autofree char *name = series_file_name(series->pool, "0_%u", series->number);
		g_autofree char *path = g_build_filename(store->options.folder, name, NULL);

		series->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	}
	return write_at(series->fd, stream->buffer, stream_buffered(stream), stream->taken.bytes,
			&store->totals);
}

static void flush(struct store *store, struct series *series)
{
	struct series *requests = &store->series[RING_REQUESTS];
	struct ctf_stream *stream = &series->stream;
	bool written;

	stream_close_packet(stream);
	if (!store->options.folder || !stream_buffered(stream))
		return;
	/* A full disk is a limit like the user's, unless the user asked for none. */
	while (!(written = append(store, series)) && store->options.size && can_drop(requests) &&
	       (store->totals.error == ENOSPC || store->totals.error == EDQUOT))
		drop_oldest(store, requests, true);
	if (!written)
		store->totals.lost += stream->count.events - stream->taken.events;
	stream_take(stream, written);
}

static void next_file(struct store *store, struct series *series)
{
	struct ctf_stream *stream = &series->stream;
	struct file *file = g_new(struct file, 1);
	struct series *dropping;

	flush(store, series);
	*file = series_growing_file(series);
	if (store->options.folder) {
		close(series->fd);
		g_clear_pointer(&file->bytes, g_free);
	} else {
		file->bytes = g_realloc(file->bytes, file->size);
	}
	g_queue_push_tail(&series->files, file);
	series->size += file->size;
	series->number++;
	series->begin = file->end;
	series->fd = -1;
	*stream = (struct ctf_stream){ store->uuid, store->instances++,
				       .unreported = stream->unreported, .time = stream->time };

	while (store->options.size && promised_size(store) > store->options.size &&
	       (dropping = next_to_drop(store)))
		drop_oldest(store, dropping, false);
}

/* To be called before the stream gets a new packet. */
static void make_room(struct store *store, struct series *series)
{
	/* With the padding of the packet that is open. */
	if (series->stream.count.bytes + STREAM_STEP + STREAM_PAGE > store->file_size)
		next_file(store, series);
	else if (store->options.folder && stream_buffered(&series->stream) >= WRITE_SIZE)
		flush(store, series);
}

static uint64_t choose_file_size(const struct store_options *options)
{
	uint64_t size = UINT64_MAX;

	if (options->size)
		size = MIN(options->size, options->folder ? room_in(options->folder) : size) /
		       FILES;
	return MAX(MIN(size, largest_file()), SMALLEST_FILE);
}

struct store *store_new(const struct store_options *options)
{
	struct store *store = g_new0(struct store, 1);
	int error;

	store->options = *options;
	store->options.folder = g_strdup(options->folder);
	for (int i = 0; i < UUID_SIZE; i++)
		store->uuid[i] = g_random_int();
	store->metadata = metadata_describe(options->host, store->uuid, options->declared);
	store->closer = g_thread_pool_new(close_file, NULL, 1, FALSE, NULL);
	store->instances = FIRST_INSTANCE;
	for (enum ring_pool pool = 0; pool < RING_STATE; pool++)
		store->series[pool] =
			(struct series){ pool, { store->uuid, store->instances++ }, .fd = -1 };
	if (!options->folder || store_put_metadata(store, options->folder, &store->totals)) {
		store->file_size = choose_file_size(options);
		return store;
	}
	error = store->totals.error;
	store_free(store);
	errno = error;
	return NULL;
}

void store_free(struct store *store)
{
	for (struct series *series = store->series; series < store->series + RING_STATE; series++) {
		if (series->fd >= 0)
			close(series->fd);
		g_queue_clear_full(&series->files, free_file);
		g_free(series->stream.buffer);
	}
	g_thread_pool_free(store->closer, FALSE, TRUE);
	g_free((char *)store->options.folder);
	g_free(store->metadata);
	g_free(store);
}

void store_add(struct store *store, const struct drained *event)
{
	struct series *series = &store->series[event->pool];

	if (G_UNLIKELY(!stream_has_room(&series->stream, event)))
		make_room(store, series);
	stream_add(&series->stream, event);
}

static void mark(struct store *store, struct series *series, uint64_t time)
{
	make_room(store, series);
	stream_mark(&series->stream, time);
}

void store_lose(struct store *store, enum ring_pool pool, uint64_t count, uint64_t time)
{
	struct series *series = &store->series[pool];

	stream_close_packet(&series->stream);
	series->stream.unreported += count;
	store->totals.lost += count;
	mark(store, series, time);
}

void store_flush(struct store *store)
{
	for (enum ring_pool pool = 0; store->options.folder && pool < RING_STATE; pool++)
		flush(store, &store->series[pool]);
}

/* Readers take the end of the last packet for the end of the recording. */
void store_mark_end(struct store *store, uint64_t now)
{
	for (struct series *series = store->series; series < store->series + RING_STATE; series++) {
		if (series->stream.count.bytes || series->stream.unreported || series->number)
			mark(store, series, now);
		flush(store, series);
	}
}

void store_finish(struct store *store, uint64_t now, struct store_totals *totals)
{
	store_mark_end(store, now);
	if (store->series[RING_OBJECTS].dropped_until)
		update_state(store);
	*totals = store->totals;
	totals->events = store->state_events;
	for (struct series *series = store->series; series < store->series + RING_STATE; series++) {
		totals->events += series->stream.count.events;
		for (const GList *item = series->files.head; item; item = item->next)
			totals->events += ((const struct file *)item->data)->events;
	}
}
