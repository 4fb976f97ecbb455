// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A hostile ring, through the drainer and all that it feeds. The input is a list
 * of writes to the ring, each as a byte for the place, a byte for the length, and
 * the bytes. Whatever they are, the packets that result must be sound CTF.
 */
#include "fuzz.h"
#include "record/ring/drain.h"
#include "record/ring/idle.h"
#include "ctf/read/ring_layout.h"
#include "ctf/write/metadata.h"
#include "ctf/write/state.h"
#include "record/ring/trigger.h"

#define CHUNKS 4
#define PACKET_HEADER 80

/* With the pool in the low bits of the place, and the chunk in the next. */
enum action {
	/* Appends the bytes to a chunk as a record, with a right size, and publishes it. */
	ADD_RECORD,
	ADD_BYTES,
	OVER_CHUNK,
	OVER_SHARED,
	CLOSE,
	DRAIN,
	ACTIONS
};

static struct ring_memory memory;
static struct ctf_stream stream;
static struct state *state;

static void on_record(const struct drained *record)
{
	if (record->pool == RING_STATE) {
		state_add(state, record);
		return;
	}
	if (idle_watches(record->id))
		idle_add(record);
	if (record->pool == RING_FAILURES)
		is_trigger(record, false);
	stream_add(&stream, record);
}

static void on_loss(enum ring_pool pool, uint64_t count, uint64_t time)
{
	stream_close_packet(&stream);
	stream.unreported += count;
	stream_mark(&stream, time);
}

static bool is_odd(uint32_t writer)
{
	return writer & 1;
}

static void append(struct ring_chunk *chunk, const void *bytes, size_t size)
{
	uint32_t used = chunk->used & ~RING_CLOSED;

	if (used > RING_MIN_CHUNK - sizeof(*chunk) - size)
		return;
	memcpy(chunk->records + used, bytes, size);
	chunk->used += size;
}

static void act(struct drain *drain, uint8_t place, const uint8_t *bytes, size_t size)
{
	struct ring_shared *shared = (void *)(memory.base + RING_SHARED_OFFSET);
	size_t pool = place % RING_POOLS, index = place / RING_POOLS % CHUNKS;
	struct ring_chunk *chunk =
		(void *)(memory.base + memory.pools[pool].offset + index * RING_MIN_CHUNK);
	struct ring_record header = { sizeof(header) + size - 2, .time = ring_clock(false) };

	shared->pools[pool].taken[0] |= 1 << index;
	switch (place / RING_POOLS / CHUNKS % ACTIONS) {
	case ADD_RECORD:
		if (size < sizeof(header.id))
			break;
		memcpy(&header.id, bytes, sizeof(header.id));
		append(chunk, &header, sizeof(header));
		append(chunk, bytes + 2, size - 2);
		break;
	case ADD_BYTES:
		append(chunk, bytes, size);
		break;
	case OVER_CHUNK:
		memcpy(chunk, bytes, size);
		break;
	case OVER_SHARED:
		memcpy(&shared->pools[pool], bytes, size);
		break;
	case CLOSE:
		chunk->used |= RING_CLOSED;
		break;
	default:
		drain_round(drain, is_odd);
	}
}

static const struct stream_layout *written_class(void)
{
	static const uint8_t uuid[UUID_SIZE];
	static const struct layout *layout;
	g_autofree char *metadata = layout ? NULL : metadata_describe("host", uuid, memory.enabled);

	layout = layout ?: ring_layout_of(strstr(metadata, ring_stream_class));
	return layout->classes;
}

/* Reads it as babeltrace2 would, and frees it. */
static void check_stream(struct ctf_stream *written)
{
	uint64_t time = 0, packets = 0, events = 0;
	struct {
		uint64_t begin, end, content, size, number, lost;
	} context;

	stream_close_packet(written);
	for (size_t start = 0; start < written->count.bytes; start += context.size / 8) {
		const char *packet = written->buffer + start;
		size_t at = PACKET_HEADER;

		memcpy(&context, packet + PACKET_HEADER - sizeof(context), sizeof(context));
		g_assert_true(time <= context.begin && context.number == packets++);
		g_assert_true(start % STREAM_PAGE + context.size / 8 <= STREAM_PAGE);
		for (time = context.begin; at < context.content / 8; events++) {
			const struct event_header *header = (const void *)(packet + at);
			const char *end = layout_decode(
				written_class(), header->id, (const char *)(header + 1),
				packet + context.content / 8, &(struct decoded){});

			g_assert_nonnull(end);
			time += (uint32_t)(header->time - time);
			at = end - packet;
		}
		g_assert_true(at == context.content / 8 && time == context.end);
	}
	g_assert_true(events == written->count.events);
	g_free(written->buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct drain_hooks hooks = { on_record, on_loss };
	static const uint8_t uuid[16];
	struct ctf_stream objects = { uuid };
	g_autofree struct drain *drain = g_new0(struct drain, 1);

	memset(memory.enabled, true, sizeof(memory.enabled));
	g_assert_true(memory_create(&memory, (size_t)CHUNKS * RING_MIN_CHUNK,
				    (size_t)CHUNKS * RING_MIN_CHUNK, NULL));
	drain_begin(drain, &memory, &hooks);
	stream = objects;
	state = state_new();
	for (size_t at = 0; at + 2 <= size; at += 2 + data[at + 1])
		act(drain, data[at], data + at + 2, MIN(data[at + 1], size - at - 2));
	drain_round(drain, NULL);

	state_end_writer(state, 0);
	idle_end_writer(0);
	state_write(state, &(struct state_dump){ UINT64_MAX, ring_clock(false), UINT64_MAX },
		    &objects);
	check_stream(&stream);
	check_stream(&objects);
	state_free(state);
	memory_destroy(&memory);
	return 0;
}
