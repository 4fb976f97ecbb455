// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "drain.h"

/* A second or so. A record further ahead than this has a wrong time, and is not waited for. */
#define FAR_AHEAD (UINT64_C(1) << 31)
/* More than a round can lose. It keeps sums of a spoilt counter from wrapping. */
#define MOST_LOST (UINT64_C(1) << 40)
#define PREFETCH 1024

static struct ring_shared *shared_of(const struct drain *drain)
{
	return (struct ring_shared *)(drain->memory->base + RING_SHARED_OFFSET);
}

void drain_begin(struct drain *drain, const struct ring_memory *memory,
		 const struct drain_hooks *hooks)
{
	drain->memory = memory;
	drain->hooks = hooks;
	timeline_begin(&drain->timeline, memory->counts_cycles);
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		drain->pools[id] = memory->enabled[id] ? pool_of(event_type(id)) : RING_POOLS;
}

/* Reads the next record's header. False if there is none, or it belongs to the next round. */
static inline bool peek(struct drain *drain, struct cursor *cursor, uint32_t *read,
			struct ring_record *header)
{
	if (*read == cursor->end)
		return false;
	*header = (struct ring_record){};
	if (cursor->end - *read >= sizeof(*header))
		memcpy(header, cursor->chunk->records + *read, sizeof(*header));
	/* The compiler must not go back to the ring for what has been checked. */
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (header->size < sizeof(*header) || header->size > RING_MAX_RECORD ||
	    header->size > cursor->end - *read) {
		drain->damaged++;
		*read = cursor->end;
		return false;
	}
	cursor->ticks = header->time;
	return header->time - drain->timeline.to.ticks - 1 > FAR_AHEAD;
}

static void free_if_done(struct drain *drain, enum ring_pool pool, const struct cursor *cursor)
{
	uint32_t *read = &drain->read[pool][cursor->index];

	if (!cursor->closed || *read != cursor->end)
		return;
	*read = 0;
	__atomic_store_n(&cursor->chunk->used, 0, __ATOMIC_RELAXED);
	__atomic_fetch_and(&shared_of(drain)->pools[pool].taken[cursor->index / 32],
			   ~(UINT32_C(1) << cursor->index % 32), __ATOMIC_RELEASE);
}

/* Returns whether the chunk has a record for this round. */
static bool open_cursor(struct drain *drain, enum ring_pool pool, uint32_t index,
			bool (*is_gone)(uint32_t writer), struct cursor *cursor)
{
	const struct ring_geometry *geometry = &drain->memory->pools[pool];
	struct ring_chunk *chunk = (void *)(drain->memory->base + geometry->offset +
					    (size_t)index * geometry->chunk_size);
	uint32_t used = __atomic_load_n(&chunk->used, __ATOMIC_ACQUIRE);
	uint32_t *read = &drain->read[pool][index];
	struct ring_record header;

	*cursor = (struct cursor){ .chunk = chunk, .index = index, .end = used & ~RING_CLOSED };
	cursor->closed = (used & RING_CLOSED) || (used && is_gone && is_gone(chunk->writer));
	if (cursor->end > geometry->chunk_size - sizeof(*chunk) || cursor->end < *read) {
		/* Its writer will put that right with its next record, or close it. */
		drain->damaged += cursor->closed;
		cursor->end = *read;
	}
	if (peek(drain, cursor, read, &header))
		return true;
	free_if_done(drain, pool, cursor);
	return false;
}

static void sift_down(struct cursor *heap, size_t count, size_t at)
{
	struct cursor moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1].ticks < heap[child].ticks;
		if (moving.ticks <= heap[child].ticks)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static size_t make_heap(struct drain *drain, enum ring_pool pool, bool (*is_gone)(uint32_t writer))
{
	uint32_t chunks = drain->memory->pools[pool].chunk_count;
	const uint32_t *taken = shared_of(drain)->pools[pool].taken;
	size_t count = 0;

	for (uint32_t first = 0; first < chunks; first += 32)
		for (uint32_t bits = __atomic_load_n(taken++, __ATOMIC_RELAXED);
		     bits && first + __builtin_ctz(bits) < chunks; bits &= bits - 1)
			count += open_cursor(drain, pool, first + __builtin_ctz(bits), is_gone,
					     &drain->heap[count]);
	for (size_t i = count / 2; i--;)
		sift_down(drain->heap, count, i);
	return count;
}

static bool split_stack(struct drained *record)
{
	uint16_t size;

	if (record->size < sizeof(size))
		return false;
	memcpy(&size, record->payload, sizeof(size));
	if (size > record->size - sizeof(size))
		return false;
	record->id &= ~RING_WITH_STACK;
	record->stack = record->payload + sizeof(size);
	record->stack_size = size;
	record->payload = record->stack + size;
	record->size -= sizeof(size) + size;
	return true;
}

static inline bool is_valid(const struct drain *drain, struct drained *record)
{
	if (record->pool == RING_STATE) {
		if (record->size < sizeof(record->object))
			return false;
		memcpy(&record->object, record->payload, sizeof(record->object));
		record->payload += sizeof(record->object);
		record->size -= sizeof(record->object);
		if (record->id >= RING_OBJECT_CHANGED)
			return !record->size;
	} else if (G_UNLIKELY(record->id & RING_WITH_STACK) && !split_stack(record)) {
		return false;
	}
	return record->id < EVENT_COUNT && drain->pools[record->id] == record->pool &&
	       payload_is_valid(record->id, record->payload, record->size);
}

/* Passes on one chunk's records as far as the time until. Returns whether it has more. */
static bool drain_run(struct drain *drain, enum ring_pool pool, struct cursor *cursor,
		      uint64_t until, uint64_t *bytes)
{
	struct drained record = { pool, .writer = cursor->chunk->writer, .pid = cursor->chunk->pid,
				  .tid = cursor->chunk->tid };
	uint32_t *read = &drain->read[pool][cursor->index];
	char copy[RING_MAX_RECORD];
	struct ring_record header;

	while (peek(drain, cursor, read, &header)) {
		if (header.time > until)
			return true;
		if (cursor->end - *read > PREFETCH)
			__builtin_prefetch(cursor->chunk->records + *read + PREFETCH);
		record.id = header.id;
		record.stack_size = 0;
		record.time = timeline_ns(&drain->timeline, header.time);
		record.size = header.size - sizeof(header);
		record.payload =
			memcpy(copy, cursor->chunk->records + *read + sizeof(header), record.size);
		*read += header.size;
		*bytes += header.size;
		if (!is_valid(drain, &record)) {
			drain->damaged++;
			continue;
		}
		if (pool != RING_REQUESTS && record.id < EVENT_COUNT)
			payload_set_format(record.id, copy + (record.payload - copy));
		drain->hooks->record(&record);
	}
	free_if_done(drain, pool, cursor);
	return false;
}

static uint64_t newly_lost(struct drain *drain, enum ring_pool pool)
{
	uint64_t total = __atomic_load_n(&shared_of(drain)->pools[pool].lost, __ATOMIC_RELAXED);
	uint64_t count = total - drain->lost[pool];

	drain->lost[pool] = total;
	if (count <= MOST_LOST)
		return count;
	drain->damaged++;
	return 0;
}

static uint64_t drain_pool(struct drain *drain, enum ring_pool pool,
			   bool (*is_gone)(uint32_t writer))
{
	uint64_t damaged = drain->damaged, lost = newly_lost(drain, pool), bytes = 0;
	size_t count = make_heap(drain, pool, is_gone);
	struct cursor *heap = drain->heap;

	if (lost > 1)
		drain->hooks->lost(pool, lost - 1, drain->timeline.from.ns);
	while (count) {
		uint64_t until = count > 1 ? heap[1].ticks : UINT64_MAX, before = bytes;

		if (count > 2)
			until = MIN(until, heap[2].ticks);
		/* Only a time that was changed meanwhile gives no progress. It could go on for ever. */
		if (!drain_run(drain, pool, heap, until, &bytes) || bytes == before)
			heap[0] = heap[--count];
		sift_down(heap, count, 0);
	}
	lost = !!lost + drain->damaged - damaged;
	if (lost)
		drain->hooks->lost(pool, lost, drain->timeline.to.ns);
	return bytes;
}

uint64_t drain_round(struct drain *drain, bool (*is_gone)(uint32_t writer))
{
	uint64_t bytes = 0;

	timeline_advance(&drain->timeline);
	for (enum ring_pool pool = 0; pool < RING_POOLS; pool++)
		bytes += drain_pool(drain, pool, is_gone);
	return bytes;
}
