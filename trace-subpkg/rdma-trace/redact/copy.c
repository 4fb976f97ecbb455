// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <unistd.h>

#include "aliases.h"
#include "copy.h"
#include "ctf/write/metadata.h"
#include "ctf/write/store.h"
#include "ctf/write/stream.h"
#include "text.h"

/* Small, since a job has thousands of streams. */
#define WRITE_SIZE (4 * STREAM_PAGE)

enum {
	REQUESTS,
	OBJECTS,
	REQUEST_GAPS,
	OBJECT_GAPS,
	STREAMS
};

static const char *const stream_names[STREAMS] = { "requests_0", "objects_0",
						   "requests" MARKS_SUFFIX,
						   "objects" MARKS_SUFFIX };

struct copy {
	char *folder, *inside;
	const struct source *source;
	int *error;
	uint8_t uuid[UUID_SIZE];
	struct ctf_stream streams[STREAMS];
	/* What the copy says so far of the events that are missing. */
	bool incomplete, lacks_setup;
	int64_t lossy_until;
	uint64_t lost_events, lost_packets;
};

static void append(const char *folder, const char *name, const char *bytes, size_t size, int *error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	int fd = g_mkdir_with_parents(folder, 0700) ?
			 -1 :
			 open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	ssize_t written = fd < 0 ? -1 : write(fd, bytes, size);

	if (written != (ssize_t)size && !*error)
		*error = written < 0 ? errno : ENOSPC;
	if (fd >= 0 && close(fd) && !*error)
		*error = errno;
}

struct copy *copy_new(char *folder, const struct source *source, int *error)
{
	struct copy *copy = g_new(struct copy, 1);

	*copy = (struct copy){ folder, g_build_filename(folder, STORE_FOLDER, NULL), source,
			       error };
	for (int i = 0; i < UUID_SIZE; i++)
		copy->uuid[i] = g_random_int();
	for (int i = 0; i < STREAMS; i++)
		copy->streams[i] = (struct ctf_stream){ copy->uuid, i };
	return copy;
}

static void flush(struct copy *copy, struct ctf_stream *stream)
{
	stream_close_packet(stream);
	append(copy->inside, stream_names[stream->instance], stream->buffer,
	       stream_buffered(stream), copy->error);
	stream_take(stream, true);
}

static void add_number(GByteArray *payload, unsigned int size, uint64_t number)
{
	uint64_t room;

	store_number(&room, size, number);
	g_byte_array_append(payload, (const guint8 *)&room, size);
}

static void add_field(GByteArray *payload, const struct event *event, const struct field *field)
{
	if (field->kind == FIELD_STR) {
		const char *text = alias_of_text(field, field_text(event, field));

		g_byte_array_append(payload, (const guint8 *)text, strlen(text) + 1);
	} else if (field_is_list(field)) {
		add_number(payload, sizeof(uint16_t), field_list_length(event, field));
		for (size_t i = 0; i < field_list_length(event, field); i++)
			add_number(payload, field->size,
				   alias_of_number(field, field_list_entry(event, field, i)));
	} else {
		add_number(payload, field->size,
			   alias_of_number(field, field_number(event, field)));
	}
}

static void lose(struct ctf_stream *stream, uint64_t time)
{
	stream_close_packet(stream);
	stream->unreported++;
	stream_mark(stream, time);
}

static void carry_counts(struct copy *copy, uint64_t time)
{
	struct ctf_stream *stream = &copy->streams[REQUESTS];
	const struct source *source = copy->source;

	if (source->lost_events == copy->lost_events && source->lost_packets == copy->lost_packets)
		return;
	/* Each shows as the difference between two packets. */
	stream_mark(stream, time);
	stream->unreported += source->lost_events - copy->lost_events;
	stream->count.packets += source->lost_packets - copy->lost_packets;
	stream_mark(stream, time);
	copy->lost_events = source->lost_events;
	copy->lost_packets = source->lost_packets;
}

/* `explain` must not trust the copy where it would not trust the trace. */
static void carry_losses(struct copy *copy, uint64_t time)
{
	const struct source *source = copy->source;

	carry_counts(copy, time);
	if (source->lacks_setup != copy->lacks_setup)
		lose(&copy->streams[OBJECT_GAPS], time);
	else if (source->incomplete != copy->incomplete || source->lossy_until != copy->lossy_until)
		lose(&copy->streams[REQUEST_GAPS], time);
	copy->incomplete = source->incomplete;
	copy->lacks_setup = source->lacks_setup;
	copy->lossy_until = source->lossy_until;
}

void copy_add(struct copy *copy, const struct event *event)
{
	struct ctf_stream *stream =
		&copy->streams[event->type->level == RDMA_LEVEL_DEBUG && !event->type->is_live ?
				       REQUESTS :
				       OBJECTS];
	g_autoptr(GByteArray) payload = g_byte_array_sized_new(MAX_RECORD_SIZE);
	struct drained record = { .id = event->type->id,
				  .writer = event->writer,
				  .pid = event->pid,
				  .tid = event->pid,
				  .time = event->time - copy->source->host->origin };

	carry_losses(copy, record.time);
	for (const struct field *field = event->type->fields; field->name; field++)
		add_field(payload, event, field);
	record.payload = (const char *)payload->data;
	record.size = payload->len;
	if (record.size + sizeof(struct ring_record) > RING_MAX_RECORD)
		lose(stream, record.time);
	else
		stream_add(stream, &record);
	if (stream_buffered(stream) >= WRITE_SIZE)
		flush(copy, stream);
}

static void write_notes(const char *folder, const struct notes *notes, notes_alias *alias,
			int *error)
{
	g_autofree char *text = notes_format(notes, JSON_STYLE, alias);

	append(folder, NOTES_NAME, text, strlen(text), error);
}

void copy_notes(const char *folder, const struct notes *notes, int *error)
{
	write_notes(folder, notes, alias_of, error);
}

void copy_flaws(const char *folder, const struct trace_totals *totals, int *error)
{
	g_autoptr(GRegex) conversion = g_regex_new("%l*[sdu]", 0, 0, NULL);
	/* The warnings name files and programs, so only their printf formats are copied. */
	g_autoptr(GList) formats =
		g_list_sort(g_hash_table_get_keys(totals->kinds_of_flaw), (GCompareFunc)strcmp);
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *date = g_date_time_format_iso8601(now);
	g_autoptr(Notes) notes = notes_new();

	for (const GList *item = formats; item; item = item->next) {
		g_autofree char *kind =
			g_regex_replace_literal(conversion, item->data, -1, 0, "...", 0, NULL);
		g_autofree char *sentence = g_strconcat("before redaction: ", kind, NULL);

		g_ptr_array_add(notes->problems, (char *)g_intern_string(sentence));
	}
	/* Readers take notes with no end for those of a recording that was cut short. */
	notes->ended = totals->cut_short ? "" : date;
	write_notes(folder, notes, NULL, error);
}

void copy_finish(struct copy *copy, const char *boot)
{
	const struct source *source = copy->source;
	struct trace_origin origin = { alias_of("host", source->host->name), boot,
				       source->host->origin };
	g_autofree char *metadata = metadata_describe_from(&origin, copy->uuid, source->recorded);
	uint64_t end = MAX(source->end - source->host->origin, 0);

	carry_losses(copy, end);
	for (int i = 0; i < STREAMS; i++) {
		if (i > OBJECTS && !copy->streams[i].count.bytes)
			continue;
		stream_mark(&copy->streams[i], end);
		flush(copy, &copy->streams[i]);
	}
	append(copy->inside, "metadata", metadata, strlen(metadata), copy->error);
	if (source->notes)
		copy_notes(copy->folder, source->notes, copy->error);
}

void copy_free(void *data)
{
	struct copy *copy = data;

	for (int i = 0; i < STREAMS; i++)
		g_free(copy->streams[i].buffer);
	g_free(copy->folder);
	g_free(copy->inside);
	g_free(copy);
}
