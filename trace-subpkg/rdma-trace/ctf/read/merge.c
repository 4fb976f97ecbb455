// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <infiniband/verbs.h>

#include "catalogue/fields.h"
#include "merge.h"

/* The fewest bits of the time that an event's header has. */
#define COMPACT_TIME_BITS 27
/* Far enough from the type's end that sums of times cannot overflow. */
#define LATEST_TIME (INT64_MAX / 2)
/*
 * Only one host's events have a true order. Going from host to host with each event
 * would leave nothing of a large job in the processor's caches.
 */
#define STEPS_PER_TURN 4096
#define READ_IN_PART "%s is damaged, and was read only in part (%s)"

struct host_clock {
	struct host host;
	char name[];
};

char *take_library_error(void)
{
	const bt_error *error = bt_current_thread_take_error();
	char *text;

	if (!error)
		return g_strdup("libbabeltrace2 gives no reason");
	text = g_strdup(bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)));
	bt_error_release(error);
	/* What follows is the library's own state. */
	text[strcspn(text, ":\n")] = '\0';
	return text;
}

static const char *host_name(const bt_trace *trace)
{
	const bt_value *name =
		bt_trace_borrow_environment_entry_value_by_name_const(trace, "hostname");

	return name && bt_value_is_string(name) ? bt_value_string_get(name) : "";
}

/*
 * LTTng counts the monotonic clock, and names it by the boot id. So traces of
 * one boot share the first one's origin, whatever happened to the date between.
 */
static struct host *find_host(struct merge *merge, const char *name, const uint8_t *uuid,
			      int64_t origin)
{
	g_autofree char *boot = uuid ? g_base64_encode(uuid, 16) : NULL;
	g_autofree char *key = g_strjoin(" ", name, boot, NULL);
	struct host_clock *found = g_hash_table_lookup(merge->clocks, key);

	if (found)
		return &found->host;
	found = g_malloc0(sizeof(*found) + strlen(name) + 1);
	found->host.name = memcpy(found->name, name, strlen(name) + 1);
	found->host.index = merge->totals->hosts->len;
	found->host.origin = CLAMP(origin, 0, LATEST_TIME);
	g_ptr_array_add(merge->totals->hosts, found);
	g_hash_table_insert(merge->clocks, g_steal_pointer(&key), found);
	return &found->host;
}

static void begin_stream(struct merge *merge, struct stream *stream, const bt_stream *from)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(from);
	const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(class);
	int64_t origin = 0;

	if (!clock)
		return;
	if (bt_clock_class_cycles_to_ns_from_origin(clock, 0, &origin))
		bt_current_thread_clear_error();
	stream->trace->source->host =
		find_host(merge, host_name(bt_stream_borrow_trace_const(from)),
			  bt_clock_class_get_uuid(clock), origin);
	stream->origin = stream->trace->source->host->origin;
	if (bt_clock_class_get_frequency(clock) != SECOND)
		stream->odd_clock = clock;
	stream->decoder = g_hash_table_lookup(merge->decoders, class);
	if (!stream->decoder) {
		stream->decoder = decoder_new(class, stream->trace->source);
		bt_stream_class_get_ref(class);
		g_hash_table_insert(merge->decoders, (void *)class, stream->decoder);
	}
}

static int64_t time_at(const struct stream *stream, uint64_t cycles)
{
	uint64_t ns = cycles;

	if (stream->odd_clock) {
		uint64_t rate = bt_clock_class_get_frequency(stream->odd_clock);

		ns = ns / rate * SECOND + ns % rate * SECOND / rate;
	}
	return stream->origin + MIN(ns, (uint64_t)(LATEST_TIME - stream->origin));
}

static int64_t time_of(const struct stream *stream, const bt_clock_snapshot *snapshot)
{
	return time_at(stream, bt_clock_snapshot_get_value(snapshot));
}

/* The loss is somewhere between the last message and `end`. */
static void note_loss_until(struct stream *stream, int64_t end)
{
	struct source *source = stream->trace->source;

	source_lacks(source, stream->only_requests);
	source->lossy_until = MAX(source->lossy_until, end);
}

static void note_loss(struct stream *stream, const bt_clock_snapshot *end)
{
	note_loss_until(stream, end ? time_of(stream, end) : stream->time);
}

static void count_lost_events(struct merge *merge, struct stream *stream, uint64_t count)
{
	if (stream->only_marks) {
		totals_warn(merge->totals, "the original of %s lacked events", stream->trace->path);
		return;
	}
	merge->totals->lost_events += count;
	stream->trace->source->lost_events += count;
	if (stream->trace->recording)
		stream->trace->recording->lost_events += count;
}

static void count_lost_packets(struct merge *merge, struct stream *stream, uint64_t count)
{
	merge->totals->lost_packets += count;
	stream->trace->source->lost_packets += count;
}

static void lost_events(struct merge *merge, struct stream *stream, const bt_message *message)
{
	bool timed = bt_stream_class_discarded_events_have_default_clock_snapshots(
		bt_stream_borrow_class_const(
			bt_message_discarded_events_borrow_stream_const(message)));
	uint64_t count;

	if (bt_message_discarded_events_get_count(message, &count) ==
	    BT_PROPERTY_AVAILABILITY_AVAILABLE)
		count_lost_events(merge, stream, count);
	note_loss(stream,
		  timed ? bt_message_discarded_events_borrow_end_default_clock_snapshot_const(
				  message) :
			  NULL);
}

static void lost_packets(struct merge *merge, struct stream *stream, const bt_message *message)
{
	bool timed = bt_stream_class_discarded_packets_have_default_clock_snapshots(
		bt_stream_borrow_class_const(
			bt_message_discarded_packets_borrow_stream_const(message)));
	uint64_t count;

	if (bt_message_discarded_packets_get_count(message, &count) ==
	    BT_PROPERTY_AVAILABILITY_AVAILABLE)
		count_lost_packets(merge, stream, count);
	note_loss(stream,
		  timed ? bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(
				  message) :
			  NULL);
}

/* libbabeltrace2 cannot count what was lost before a part's first packet. */
static void lost_before_part(struct merge *merge, struct stream *stream)
{
	const struct part *part = stream->part;
	uint64_t end;

	if (!part->lost_events && !part->lost_packets && !part->lacks_start)
		return;
	count_lost_events(merge, stream, part->lost_events);
	count_lost_packets(merge, stream, part->lost_packets);
	end = part->lost_events ? part_file(part, 0)->first.end : part_file(part, 0)->first.begin;
	note_loss_until(stream, MAX(stream->time, time_at(stream, end)));
}

/* The time of a packet's end, which for the last one is the recording's. */
static int64_t packet_end(const struct stream *stream, const bt_message *message)
{
	const bt_stream *from =
		bt_packet_borrow_stream_const(bt_message_packet_end_borrow_packet_const(message));

	if (!bt_stream_class_packets_have_end_default_clock_snapshot(
		    bt_stream_borrow_class_const(from)))
		return stream->time;
	return time_of(stream, bt_message_packet_end_borrow_default_clock_snapshot_const(message));
}

static void check_format(struct merge *merge, const struct stream *stream,
			 const struct event *event)
{
	int64_t version = NUMBER(event, format_version);

	if (version > RDMA_TRACE_FORMAT && !merge->error)
		g_set_error(&merge->error, READ_ERROR, READ_ERROR_FAILED,
			    "%s has trace format %" G_GINT64_FORMAT
			    ", and this rdma-trace reads up to "
			    "format %d: use a newer rdma-trace",
			    stream->trace->path, version, RDMA_TRACE_FORMAT);
}

static void deliver(struct merge *merge, struct stream *stream, struct event *event)
{
	struct recording *recording = stream->trace->recording;
	struct trace_totals *totals = merge->totals;

	if (event->type->pid && !event->type->is_live && recording)
		g_hash_table_add(recording->begun,
				 GINT_TO_POINTER(field_number(event, event->type->pid)));
	event->time = stream->time;
	event->source->end = MAX(event->source->end, event->time);
	event->source->host->first_time = event->source->host->first_time ?: event->time;
	totals->events++;
	if (event->type->level == RDMA_LEVEL_INFO && event->type->pid) {
		check_format(merge, stream, event);
	} else if (event_is(event, EV(untraced))) {
		totals->lost_events++;
		note_loss(stream, NULL);
	} else if (event->type->level == RDMA_LEVEL_WARNING) {
		totals->failures += !event_is(event, EV(completion_failed)) ||
				    VERBS(event, completion_failed)->status != IBV_WC_WR_FLUSH_ERR;
	}
	if (merge->consumer)
		merge->consumer->event(merge->consumer->context, event);
}

/* The file that holds the part's packet of this index, or the last file. */
static const struct stream_file *file_of_packet(const struct part *part, uint64_t index)
{
	guint i = 0;

	for (; i + 1 < part->files->len && index >= part_file(part, i)->packets; i++)
		index -= part_file(part, i)->packets;
	return part_file(part, i);
}

static void warn_of_damage(struct merge *merge, const struct stream *stream, const char *why)
{
	const struct part *part = stream->part;
	const struct stream_file *file =
		part->packets ? file_of_packet(part, stream->packets) : NULL;

	/* The survey has named such a file already. */
	if (!file || !file->damaged)
		totals_warn(merge->totals, READ_IN_PART, file ? file->path : part->folder->path,
			    why);
}

static void handle_event(struct merge *merge, struct stream *stream, const bt_message *message)
{
	const bt_event *from = bt_message_event_borrow_event_const(message);
	struct event *event = decode(stream->decoder, from);

	/* No process has that pid: a few zeroes have hit this event alone. */
	if (event && !event->pid) {
		warn_of_damage(merge, stream, NONSENSE);
		note_loss(stream, NULL);
	} else if (event) {
		deliver(merge, stream, event);
	} else if (stream->trace->recording) {
		recording_read_message(stream->trace->recording,
				       decode_message(stream->decoder, from) ?: "", merge->totals);
	}
}

static void end_packet(struct merge *merge, struct stream *stream)
{
	stream->trace->source->end = MAX(stream->trace->source->end, stream->time);
	stream->packets++;
	stream->is_spoilt = false;
	progress_step(&merge->progress);
}

static void handle(struct merge *merge, struct stream *stream, const bt_message *message)
{
	bt_message_type type = bt_message_get_type(message);

	if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
		begin_stream(merge, stream,
			     bt_message_stream_beginning_borrow_stream_const(message));
	if (!stream->decoder)
		return;
	if (type == BT_MESSAGE_TYPE_PACKET_END) {
		end_packet(merge, stream);
	} else if (stream->packets < stream->part->repeated) {
		return;
	} else if (type == BT_MESSAGE_TYPE_EVENT) {
		if (!stream->is_spoilt)
			handle_event(merge, stream, message);
	} else if (!stream->packets && stream->part->packets) {
		if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING)
			lost_before_part(merge, stream);
	} else if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS) {
		lost_events(merge, stream, message);
	} else if (type == BT_MESSAGE_TYPE_DISCARDED_PACKETS) {
		lost_packets(merge, stream, message);
	}
}

/* A request for a stream's next messages, which may go to another thread. */
struct fetch {
	struct merge *merge;
	struct stream *stream;
};

static void close_part(void *stream)
{
	g_clear_pointer(&((struct stream *)stream)->iterator, bt_message_iterator_put_ref);
}

static void fetch_batch(void *data)
{
	struct fetch *fetch = data;
	struct stream *stream = fetch->stream;
	guint port = GPOINTER_TO_UINT(
		stream->iterator ? NULL : g_hash_table_lookup(fetch->merge->ports, stream->part));
	int status = BT_MESSAGE_ITERATOR_NEXT_STATUS_END;

	if (port &&
	    bt_message_iterator_create_from_sink_component(
		    fetch->merge->sink,
		    bt_self_component_sink_borrow_input_port_by_index(fetch->merge->sink, port - 1),
		    &stream->iterator))
		status = BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
	else if (stream->iterator)
		status = bt_message_iterator_next(stream->iterator, &stream->batch, &stream->left);
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		stream->error = take_library_error();
	stream->has_ended = true;
	stream->left = 0;
	close_part(stream);
}

static void end_part(struct merge *merge, struct stream *stream, const char *error)
{
	const struct part *part = stream->part;
	const struct stream_file *file =
		part->packets ? file_of_packet(part, stream->packets) : NULL;
	bool cut = file && (file->damaged || file->indexed > file->packets);
	struct source *source = stream->trace->source;

	/* An error in the last packet of a damaged file has been reported already. */
	if (error && !stream->is_spoilt && !(cut && stream->packets + 1 >= part->packets))
		totals_warn(merge->totals, READ_IN_PART, file ? file->path : part->folder->path,
			    error);
	if (error || cut) {
		note_loss(stream, NULL);
		source->lossy_until =
			MAX(source->lossy_until,
			    part->next ? time_at(stream, part_file(part->next, 0)->first.begin) :
					 LATEST_TIME);
	}
	stream->part = part->next;
	stream->is_spoilt = false;
	stream->packets = 0;
}

static bool refill(struct merge *merge, struct stream *stream)
{
	while (stream->part && !stream->left) {
		if (!stream->has_ended) {
			file_thread_run(stream->thread, fetch_batch,
					&(struct fetch){ merge, stream });
			continue;
		}
		end_part(merge, stream, stream->error);
		g_clear_pointer(&stream->error, g_free);
		stream->has_ended = false;
	}
	return stream->left;
}

/* Finds the time of the stream's next message. False at its end. */
static bool peek(struct merge *merge, struct stream *stream)
{
	const bt_message *message;
	bt_message_type type;

	if (!stream->left && !refill(merge, stream))
		return false;
	message = *stream->batch;
	type = bt_message_get_type(message);
	if (!stream->decoder || stream->packets < stream->part->repeated)
		return true;
	if (type == BT_MESSAGE_TYPE_EVENT && !stream->is_spoilt)
		stream->time = time_of(
			stream, bt_message_event_borrow_default_clock_snapshot_const(message));
	else if (type == BT_MESSAGE_TYPE_PACKET_END)
		stream->time = packet_end(stream, message);
	return true;
}

static void begin_direct(struct merge *merge, struct stream *stream)
{
	const struct metadata *metadata = stream->part->folder->metadata;
	struct source *source = stream->trace->source;

	source->host = find_host(merge, metadata->host, metadata->has_boot ? metadata->boot : NULL,
				 metadata->origin);
	stream->origin = source->host->origin;
	cursor_begin(&stream->cursor, stream->part);
	for (enum event_id id = 0; stream->cursor.class && id < EVENT_COUNT; id++)
		source->recorded[id] |= stream->cursor.class->declared[id];
}

/* As peek(), for a trace that is read directly. */
static bool peek_direct(struct merge *merge, struct stream *stream)
{
	struct cursor *cursor = &stream->cursor;

	while (!cursor->part || cursor->item == ITEM_PART_ENDS) {
		if (cursor->part)
			end_part(merge, stream, cursor->error);
		cursor_clear(cursor);
		if (!stream->part)
			return false;
		begin_direct(merge, stream);
	}
	if (cursor->item != ITEM_PACKET_BEGINS && stream->packets >= stream->part->repeated)
		stream->time = time_at(stream, cursor->cycles);
	return true;
}

static void lost_before_packet(struct merge *merge, struct stream *stream)
{
	const struct packet *packet = &stream->cursor.packet, *before = &stream->cursor.before;

	if (packet->lost_events > before->lost_events) {
		count_lost_events(merge, stream, packet->lost_events - before->lost_events);
		note_loss_until(stream, time_at(stream, packet->end));
	}
	if (packet->number > before->number + 1) {
		count_lost_packets(merge, stream, packet->number - before->number - 1);
		note_loss_until(stream, time_at(stream, packet->begin));
	}
}

/* These two handle the stream's next item, and return false at its end. */
static bool step_direct(struct merge *merge, struct stream *stream)
{
	struct cursor *cursor = &stream->cursor;
	bool is_new = stream->packets >= stream->part->repeated;
	struct decoded decoded = {};

	if (cursor->item == ITEM_EVENT)
		decoded = cursor_event(cursor);
	if (decoded.event && is_new) {
		decoded.event->source = stream->trace->source;
		deliver(merge, stream, decoded.event);
	} else if (decoded.message && is_new && stream->trace->recording) {
		g_autofree char *message = g_strndup(decoded.message, decoded.message_size);

		recording_read_message(stream->trace->recording, message, merge->totals);
	} else if (cursor->item == ITEM_PACKET_ENDS) {
		if (cursor->is_damaged && is_new) {
			warn_of_damage(merge, stream, NONSENSE);
			note_loss(stream, NULL);
		}
		end_packet(merge, stream);
	} else if (cursor->item == ITEM_PACKET_BEGINS && is_new) {
		(stream->packets ? lost_before_packet : lost_before_part)(merge, stream);
	}
	cursor_next(cursor);
	return !merge->error && peek_direct(merge, stream);
}

/* libbabeltrace2 takes zeroes for events of id 0, whose time is 0 in the bits that a header has. */
static bool is_zeroes(const bt_message *message)
{
	const bt_event *event;

	if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT)
		return false;
	event = bt_message_event_borrow_event_const(message);
	return !bt_event_class_get_id(bt_event_borrow_class_const(event)) &&
	       !(bt_clock_snapshot_get_value(
			 bt_message_event_borrow_default_clock_snapshot_const(message)) %
		 (1 << COMPACT_TIME_BITS));
}

/* The event before zeroes may have lost its end to them, so this looks one message ahead. */
static void look_for_zeroes(struct merge *merge, struct stream *stream, const bt_message *event)
{
	if (!stream->left)
		file_thread_run(stream->thread, fetch_batch, &(struct fetch){ merge, stream });
	stream->is_spoilt = is_zeroes(event) || (stream->left && is_zeroes(*stream->batch));
	if (!stream->is_spoilt)
		return;
	warn_of_damage(merge, stream, NONSENSE);
	note_loss(stream, NULL);
}

static bool step(struct merge *merge, struct stream *stream)
{
	const bt_message *message = *stream->batch++;

	stream->left--;
	if (!merge->error && stream->decoder && !stream->is_spoilt &&
	    bt_message_get_type(message) == BT_MESSAGE_TYPE_EVENT)
		look_for_zeroes(merge, stream, message);
	if (!merge->error)
		handle(merge, stream, message);
	bt_message_put_ref(message);
	return (!merge->error || stream->left) && peek(merge, stream);
}

/* In a heap by time: a stream, or the heap of one host's streams. */
struct entry {
	int64_t time;
	void *item;
};

static struct entry *top_of(GArray *heap)
{
	return &g_array_index(heap, struct entry, 0);
}

/* Gives the top entry its next time, or removes it if there is no more. */
static void replace_top(GArray *heap, bool more, int64_t time)
{
	struct entry *entries = top_of(heap), moved = { time, entries->item };
	size_t at = 0;

	if (!more) {
		moved = entries[heap->len - 1];
		g_array_set_size(heap, heap->len - 1);
	}
	for (size_t child; (child = 2 * at + 1) < heap->len; at = child) {
		if (child + 1 < heap->len && entries[child + 1].time < entries[child].time)
			child++;
		if (moved.time <= entries[child].time)
			break;
		entries[at] = entries[child];
	}
	if (heap->len)
		entries[at] = moved;
}

/* Each stream begins with a message that has no time, so these are heaps already. */
static GArray *sort_by_host(struct merge *merge, GHashTable *heaps)
{
	GArray *hosts = g_array_new(false, false, sizeof(struct entry));

	for (guint i = 0; i < merge->streams->len; i++) {
		struct stream *stream = &g_array_index(merge->streams, struct stream, i);
		GArray *heap;

		/* The library's first message names the host. */
		if (!(stream->trace->direct ? peek_direct(merge, stream) :
					      peek(merge, stream) && step(merge, stream)))
			continue;
		heap = g_hash_table_lookup(heaps, stream->trace->source->host);
		if (!heap) {
			heap = g_array_new(false, false, sizeof(struct entry));
			g_hash_table_insert(heaps, stream->trace->source->host, heap);
			g_array_append_vals(hosts, &((struct entry){ 0, heap }), 1);
		}
		g_array_append_vals(heap, &((struct entry){ 0, stream }), 1);
	}
	return hosts;
}

static void take_turn(struct merge *merge, GArray *heap)
{
	for (int i = 0; heap->len && i < STEPS_PER_TURN; i++) {
		struct stream *stream = top_of(heap)->item;
		bool more =
			stream->trace->direct ? step_direct(merge, stream) : step(merge, stream);

		replace_top(heap, more, stream->time);
	}
}

void merge_streams(struct merge *merge)
{
	g_autoptr(GHashTable) heaps =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GArray) hosts = sort_by_host(merge, heaps);

	while (hosts->len) {
		GArray *heap = top_of(hosts)->item;

		take_turn(merge, heap);
		replace_top(hosts, heap->len, heap->len ? top_of(heap)->time : 0);
	}
	for (guint i = 0; i < merge->streams->len; i++) {
		struct stream *stream = &g_array_index(merge->streams, struct stream, i);

		file_thread_run(stream->thread, close_part, stream);
		cursor_clear(&stream->cursor);
	}
}
