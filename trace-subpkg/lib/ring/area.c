// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "area.h"

/* Of each pool. With fewer, the threads that hold one would leave none to write to. */
#define FEWEST_CHUNKS 8

/* Under mlockall(MCL_FUTURE) a new mapping is filled, and counts against memlock. One that grows is not. */
void *map_unlocked(int fd, uint64_t offset, size_t size, void *over)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
	char *page = mmap64(NULL, 1, PROT_READ | PROT_WRITE, flags, fd, (off64_t)offset), *memory;

	if (page == MAP_FAILED)
		return NULL;
	syscall(SYS_munlock, page, 1);
	memory = mremap(page, 1, size, MREMAP_MAYMOVE);
	if (memory == MAP_FAILED) {
		munmap(page, 1);
		return NULL;
	}
	madvise(memory, size, MADV_DONTDUMP);
	/* Grown first, so that nothing can fail once the kernel has dropped what was there. */
	if (over && mremap(memory, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, over) == MAP_FAILED) {
		munmap(memory, size);
		return NULL;
	}
	return over ?: memory;
}

bool area_read(struct ring_area *area, int fd, bool *counts_cycles)
{
	char start[offsetof(struct ring_header, events)];
	off_t size = lseek(fd, 0, SEEK_END);
	uint32_t cycles;

	if (size < RING_CHUNKS_OFFSET || pread(fd, start, sizeof(start), 0) != sizeof(start))
		return false;
	memcpy(area->pools, start + offsetof(struct ring_header, pools), sizeof(area->pools));
	memcpy(&cycles, start + offsetof(struct ring_header, counts_cycles), sizeof(cycles));
	*counts_cycles = cycles;
	for (const struct ring_geometry *pool = area->pools; pool < area->pools + RING_POOLS;
	     pool++)
		if (pool->offset < RING_CHUNKS_OFFSET || pool->offset > (uint64_t)size ||
		    (pool->offset | pool->chunk_size) % RING_MIN_CHUNK || !pool->chunk_size ||
		    pool->chunk_count > RING_MAX_CHUNKS ||
		    pool->chunk_count > (size - pool->offset) / pool->chunk_size)
			return false;
#ifndef __x86_64__
	if (cycles)
		return false;
#endif
	return !memcmp(start, RING_MAGIC, sizeof(RING_MAGIC));
}

static uint64_t size_of(const struct ring_geometry *pool)
{
	return (uint64_t)pool->chunk_size * pool->chunk_count;
}

/* Writers take the lowest free chunk, so a pool's first chunks are a smaller pool. */
bool area_shrink(struct ring_area *area, uint64_t room)
{
	for (;;) {
		struct ring_geometry *largest = NULL;
		uint64_t total = 0;

		for (struct ring_geometry *pool = area->pools; pool < area->pools + RING_POOLS;
		     pool++) {
			total += size_of(pool);
			if (pool->chunk_count >= 2 * FEWEST_CHUNKS &&
			    (!largest || pool->chunk_count > largest->chunk_count))
				largest = pool;
		}
		if (total <= room || !largest)
			return total <= room;
		largest->chunk_count /= 2;
	}
}

static struct ring_area *unmapped_copy(const struct ring_area *area)
{
	struct ring_area *copy = map_private(sizeof(*copy));

	if (!copy)
		return NULL;
	*copy = *area;
	for (int i = 0; i < AREA_PARTS; i++)
		copy->parts[i].start = NULL;
	return copy;
}

static struct ring_area *if_whole(struct ring_area *area)
{
	for (int i = 0; area && i < AREA_PARTS; i++) {
		if (!area->parts[i].start) {
			area_unmap(area);
			return NULL;
		}
	}
	return area;
}

struct ring_area *area_map(const struct ring_area *wanted, int fd)
{
	struct ring_area *area = unmapped_copy(wanted);

	if (!area)
		return NULL;
	area->parts[AREA_HEADER].size = RING_CHUNKS_OFFSET;
	for (enum ring_pool pool = 0; pool < RING_POOLS; pool++) {
		/* A page may be larger than a chunk. */
		area->pools[pool].offset %= getpagesize();
		area->parts[pool].offset = wanted->pools[pool].offset - area->pools[pool].offset;
		area->parts[pool].size = area->pools[pool].offset + size_of(&area->pools[pool]);
	}
	for (struct area_part *part = area->parts; part < area->parts + AREA_PARTS; part++)
		if (part->size == (size_t)part->size)
			part->start = map_unlocked(fd, part->offset, part->size, NULL);
	return if_whole(area);
}

void area_unmap(struct ring_area *area)
{
	for (struct area_part *part = area->parts; part < area->parts + AREA_PARTS; part++)
		if (part->start)
			munmap(part->start, part->size);
	munmap(area, sizeof(*area));
}

void area_make_private(struct ring_area *area)
{
	for (struct area_part *part = area->parts; part < area->parts + AREA_PARTS; part++)
		map_unlocked(-1, 0, part->size, part->start);
}

struct ring_area *area_move(struct ring_area *area)
{
	struct ring_area *moved = area ? unmapped_copy(area) : NULL;

	for (int i = 0; moved && i < AREA_PARTS; i++) {
		/* An old size of 0 maps the same shared pages once more. */
		char *start = mremap(area->parts[i].start, 0, area->parts[i].size, MREMAP_MAYMOVE);

		moved->parts[i].start = start == MAP_FAILED ? NULL : start;
	}
	if (area)
		area_make_private(area);
	return if_whole(moved);
}
