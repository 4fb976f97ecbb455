// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memory.h"
#include "system/disk.h"

/* So that a busy thread seldom takes a chunk, while an idle one holds little. */
#define FEWEST_CHUNKS 1024
#define USUAL_CHUNK (16 * 1024)

G_STATIC_ASSERT(EVENT_COUNT <= RING_MAX_EVENTS);

static uint64_t lay_out(struct ring_memory *memory, uint64_t requests, uint64_t others)
{
	uint64_t offset = RING_CHUNKS_OFFSET;

	for (enum ring_pool pool = 0; pool < RING_POOLS; pool++) {
		uint64_t size = pool == RING_REQUESTS ? requests : others;
		uint32_t chunk = RING_MIN_CHUNK;

		while (size / chunk > (chunk < USUAL_CHUNK && pool == RING_REQUESTS ?
					       2 * FEWEST_CHUNKS - 1 :
					       RING_MAX_CHUNKS))
			chunk *= 2;
		memory->pools[pool] = (struct ring_geometry){ offset, chunk, MAX(size / chunk, 1) };
		offset += pool_size(memory, pool);
	}
	return offset;
}

static void write_header(const struct ring_memory *memory)
{
	struct ring_header *header = (struct ring_header *)memory->base;

	memcpy(header->magic, RING_MAGIC, sizeof(RING_MAGIC));
	memcpy(header->pools, memory->pools, sizeof(header->pools));
	header->counts_cycles = memory->counts_cycles;
	header->event_count = EVENT_COUNT;
	for (enum event_id id = 0; id < EVENT_COUNT; id++) {
		struct ring_event *event = &header->events[id];

		g_strlcpy(event->name, event_type(id)->full_name, sizeof(event->name));
		event->shape = shape_of(id);
		event->pool = pool_of(event_type(id));
		event->recording = memory->enabled[id];
		event->wants_stack = memory->wants_stack[id];
		header->mirrors_objects |= event->recording && event->pool == RING_STATE;
	}
}

bool memory_create(struct ring_memory *memory, uint64_t requests, uint64_t others,
		   struct fault *fault)
{
	uint64_t most = MIN(MIN(largest_file(), SIZE_MAX / 4), memory->room ?: UINT64_MAX), size;

	while ((size = lay_out(memory, requests, others)) > most && requests > RING_MIN_CHUNK) {
		requests /= 2;
		others = MIN(others, requests);
	}
	memory->size = size;
	memory->base = MAP_FAILED;
	memory->fd = memfd_create("rdma-trace-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (memory->fd >= 0 && !ftruncate(memory->fd, size) &&
	    !fcntl(memory->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		memory->base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->fd, 0);
	if (memory->base == MAP_FAILED) {
		memory->base = NULL;
		return fault_set(fault,
				 errno == EFBIG ?
					 "Raise ulimit -f." :
					 "Give a smaller --buffer-size, or raise ulimit -v.",
				 "cannot make the ring: %s", g_strerror(errno));
	}
	write_header(memory);
	return true;
}

void memory_destroy(struct ring_memory *memory)
{
	munmap(memory->base, memory->size);
	close(memory->fd);
}

void memory_disable(struct ring_memory *memory)
{
	struct ring_header *header = (struct ring_header *)memory->base;

	__atomic_store_n(&header->mirrors_objects, 0, __ATOMIC_RELAXED);
	for (enum event_id id = 0; id < EVENT_COUNT; id++)
		__atomic_store_n(&header->events[id].recording, 0, __ATOMIC_RELAXED);
}

/* Opened afresh for the sake of its lock, which lasts as long as any mapping of it. */
int memory_share(const struct ring_memory *memory)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", memory->fd);
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_SH | LOCK_NB);
	return fd;
}

bool memory_is_shared(const struct ring_memory *memory)
{
	if (flock(memory->fd, LOCK_EX | LOCK_NB))
		return true;
	flock(memory->fd, LOCK_UN);
	return false;
}
