// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/shm.h>

#include <libibverbs/trace_complain.h>

#include "objects.h"
#include "pages.h"
#include "slots.h"

struct segment {
	struct counters_slot *slots;
	/* Kept here, because whatever can read the segment can write it too. */
	uint32_t size, used, taken, first_free;
};

static struct segment segments[COUNTERS_MAX_SEGMENTS];
static unsigned int segment_count;
static enum slots_mode mode;
static bool complained;

void slots_set_mode(enum slots_mode wanted)
{
	if (mode != SLOTS_SHARED)
		mode = wanted;
}

void slots_forget(void)
{
	segment_count = 0;
	memset(live.counters, 0, sizeof(live.counters));
}

static void *attach_new_segment(uint32_t size)
{
	int id = shmget(IPC_PRIVATE, (size_t)size * COUNTERS_SLOT_SIZE, IPC_CREAT | 0600);
	void *memory;
	int why;

	if (id < 0)
		return NULL;
	memory = shmat(id, NULL, 0);
	why = errno;
	shmctl(id, IPC_RMID, NULL);
	errno = why;
	return (intptr_t)memory == -1 ? NULL : memory;
}

static struct segment *add_segment(void)
{
	uint32_t size = segment_count ? 2 * segments[segment_count - 1].size : COUNTERS_MIN_SLOTS;
	void *memory = NULL;

	if (size > COUNTERS_MAX_SLOTS)
		size = COUNTERS_MAX_SLOTS;
	errno = ENOSPC;
	if (segment_count < COUNTERS_MAX_SEGMENTS)
		memory = mode == SLOTS_SHARED ? attach_new_segment(size) :
						map_private((size_t)size * COUNTERS_SLOT_SIZE);
	if (!memory) {
		if (!complained && mode == SLOTS_SHARED)
			rdma_trace_complain("no counters for some queues: no shared memory: %m");
		complained = true;
		return NULL;
	}

	memcpy(memory, COUNTERS_MAGIC, sizeof(COUNTERS_MAGIC));
	segments[segment_count] = (struct segment){
		.slots = memory, .size = size, .used = 1, .taken = 1, .first_free = 1
	};
	__atomic_store_n(&live.counters[segment_count], memory, __ATOMIC_RELEASE);
	return &segments[segment_count++];
}

static struct counters_slot *take_from(struct segment *segment)
{
	struct counters_header *header = (void *)segment->slots;
	uint32_t i = segment->first_free;

	while (i < segment->used && segment->slots[i].kind != SLOT_FREE)
		i++;
	if (i >= segment->size)
		return NULL;
	if (i == segment->used)
		header->used = ++segment->used;
	segment->first_free = i + 1;
	segment->taken++;
	return memset(&segment->slots[i], 0, COUNTERS_SLOT_SIZE);
}

struct counters_slot *slot_take(void)
{
	struct segment *segment;

	if (mode == SLOTS_OFF)
		return NULL;
	for (segment = segments; segment < segments + segment_count; segment++)
		if (segment->taken < segment->size)
			return take_from(segment);
	segment = add_segment();
	return segment ? take_from(segment) : NULL;
}

void slot_show(struct counters_slot *slot, enum slot_kind kind, int64_t id, const char *dev,
	       uint32_t number)
{
	slot->id = id;
	slot->number = number;
	snprintf(slot->dev, sizeof(slot->dev), "%s", dev);
	__atomic_store_n(&slot->kind, kind, __ATOMIC_RELEASE);
}

void slot_give_back(struct counters_slot *slot)
{
	struct segment *segment;

	for (segment = segments; segment < segments + segment_count; segment++) {
		uintptr_t i = ((uintptr_t)slot - (uintptr_t)segment->slots) / COUNTERS_SLOT_SIZE;

		if (i >= segment->size)
			continue;
		__atomic_store_n(&slot->kind, SLOT_FREE, __ATOMIC_RELEASE);
		segment->taken--;
		if (i < segment->first_free)
			segment->first_free = i;
	}
}
