// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glib.h>

#include "state.h"

#define MOST_ALIVE_BYTES (512 << 20)
/* Each, for the destroyed objects and for those that their process left. The oldest go first. */
#define MOST_ENDED_BYTES (16 << 20)

/* A live_* event. Its payload follows. */
struct saved_event {
	uint16_t id, size;
};

struct object {
	int64_t id;
	uint32_t writer;
	int32_t pid, tid;
	/* ended is UINT64_MAX until it is destroyed. */
	uint64_t made, changed, ended;
	GByteArray *events;
};

struct ended_objects {
	GQueue objects;
	size_t bytes;
};

struct state {
	GHashTable *alive;
	size_t alive_bytes;
	struct ended_objects destroyed, left;
	bool overflowed;
};

static guint hash_object(const void *key)
{
	const struct object *object = key;

	return g_int64_hash(&object->id) ^ object->writer;
}

static gboolean same_object(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return a->id == b->id && a->writer == b->writer;
}

static void free_object(void *data)
{
	struct object *object = data;

	g_byte_array_unref(object->events);
	g_free(object);
}

static size_t size_of(const struct object *object)
{
	/* With the array's own parts, and a table's entry. */
	return 2 * sizeof(*object) + object->events->len;
}

struct state *state_new(void)
{
	struct state *state = g_new0(struct state, 1);

	state->alive = g_hash_table_new_full(hash_object, same_object, free_object, NULL);
	return state;
}

void state_free(struct state *state)
{
	g_hash_table_unref(state->alive);
	g_queue_clear_full(&state->destroyed.objects, free_object);
	g_queue_clear_full(&state->left.objects, free_object);
	g_free(state);
}

static void retire(struct state *state, struct ended_objects *ended, struct object *object)
{
	state->alive_bytes -= size_of(object);
	ended->bytes += size_of(object);
	g_queue_push_tail(&ended->objects, object);
	while (ended->bytes > MOST_ENDED_BYTES) {
		object = g_queue_pop_head(&ended->objects);
		ended->bytes -= size_of(object);
		free_object(object);
	}
}

static struct object *add_object(struct state *state, const struct object *key, uint64_t time)
{
	struct object *object = g_new(struct object, 1);

	*object = *key;
	object->made = time;
	object->ended = UINT64_MAX;
	object->events = g_byte_array_new();
	state->alive_bytes += size_of(object);
	g_hash_table_add(state->alive, object);
	return object;
}

void state_add(struct state *state, const struct drained *record)
{
	struct object key = { record->object, record->writer, record->pid, record->tid };
	struct object *object = g_hash_table_lookup(state->alive, &key);
	struct saved_event event = { record->id, record->size };

	if (record->id == RING_OBJECT_GONE) {
		if (!object)
			return;
		object->ended = record->time;
		g_hash_table_steal(state->alive, object);
		retire(state, &state->destroyed, object);
	} else if (state->alive_bytes > MOST_ALIVE_BYTES) {
		state->overflowed = true;
	} else if (record->id == RING_OBJECT_CHANGED) {
		object = object ?: add_object(state, &key, record->time);
		object->changed = record->time;
		state->alive_bytes -= object->events->len;
		g_byte_array_set_size(object->events, 0);
	} else if (object) {
		g_byte_array_append(object->events, (const guint8 *)&event, sizeof(event));
		g_byte_array_append(object->events, (const guint8 *)record->payload, record->size);
		state->alive_bytes += sizeof(event) + record->size;
	}
}

void state_end_writer(struct state *state, uint32_t writer)
{
	struct object *object;
	GHashTableIter all;

	g_hash_table_iter_init(&all, state->alive);
	while (g_hash_table_iter_next(&all, (void **)&object, NULL)) {
		if (object->writer != writer)
			continue;
		g_hash_table_iter_steal(&all);
		retire(state, &state->left, object);
	}
}

/* An object, and the time that its events get. */
struct entry {
	const struct object *object;
	uint64_t time;
};

/* An object comes after those that it is made of. */
static int by_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->object->made > b->object->made) - (a->object->made < b->object->made);
}

static void choose(GArray *entries, const struct object *object, const struct state_dump *dump,
		   bool alive)
{
	if (object->made <= dump->unknown_until && object->ended >= dump->unknown_until)
		g_array_append_val(entries, ((struct entry){ object, object->changed }));
	if (alive && dump->now)
		g_array_append_val(entries, ((struct entry){ object, dump->now }));
}

static bool write_entry(const struct entry *entry, struct ctf_stream *stream, uint64_t most)
{
	const struct object *object = entry->object;
	struct drained event = { .writer = object->writer,
				 .pid = object->pid,
				 .tid = object->tid,
				 .time = entry->time };
	struct saved_event saved;

	for (size_t at = 0; at < object->events->len; at += sizeof(saved) + saved.size) {
		if (stream->count.bytes + STREAM_STEP > most)
			return false;
		memcpy(&saved, object->events->data + at, sizeof(saved));
		event.id = saved.id;
		event.size = saved.size;
		event.payload = (const char *)object->events->data + at + sizeof(saved);
		stream_add(stream, &event);
	}
	return true;
}

bool state_write(const struct state *state, const struct state_dump *dump,
		 struct ctf_stream *stream)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	bool whole = true;
	GHashTableIter all;
	void *object;

	g_hash_table_iter_init(&all, state->alive);
	while (g_hash_table_iter_next(&all, &object, NULL))
		choose(entries, object, dump, true);
	for (const GList *item = state->left.objects.head; item; item = item->next)
		choose(entries, item->data, dump, false);
	for (const GList *item = state->destroyed.objects.head; item; item = item->next)
		choose(entries, item->data, dump, false);
	g_array_sort(entries, by_time);
	for (guint i = 0; whole && i < entries->len; i++)
		whole = write_entry(&g_array_index(entries, struct entry, i), stream, dump->size);
	stream_close_packet(stream);
	return whole && !state->overflowed;
}
