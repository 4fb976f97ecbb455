/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The ring: memory that `rdma-trace record` shares with every process that it
 * records. It is a sealed memfd, so it outlives a crash and cannot give SIGBUS.
 *
 * Each pool is an array of chunks, with a bit for each that is taken. A thread
 * takes the lowest free chunk, appends records to it alone, and closes it. The
 * recorder copies the records out, and clears the bit of a closed chunk. Neither
 * side waits for the other, nor follows an offset that the other can write.
 *
 *	writer				recorder
 *	set the bit (acquire)	   <--	zero `used`, clear the bit (release)
 *	store records			load `used` (acquire)
 *	store `used` (release)	   -->	copy records
 *
 * Every member has the same size on every ABI. A change takes a new RING_MAGIC.
 */
#ifndef RDMA_TRACE_ABI_RING_H
#define RDMA_TRACE_ABI_RING_H

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define RING_MAGIC "rdma-ring-3"
/* Names the recorder's socket. */
#define RING_VARIABLE "RDMA_CORE_TRACE_RING"

/* A flood in one pool never costs the events of another. */
enum ring_pool {
	RING_REQUESTS,
	RING_OBJECTS,
	RING_FAILURES,
	/* Each change to a live object, so that the recorder has a state dump at any time. */
	RING_STATE,
	RING_POOLS
};

#define RING_MAX_EVENTS 512
#define RING_MAX_CHUNKS 4096
#define RING_MIN_CHUNK 4096
/* With its header. An event that would be longer is recorded with empty lists. */
#define RING_MAX_RECORD 3968
/* With the terminator. A longer text is cut. */
#define RING_MAX_TEXT 256

struct ring_geometry {
	/* From the start of the memory. */
	uint64_t offset;
	uint32_t chunk_size, chunk_count;
};

/* Its index is the event's id. */
struct ring_event {
	char name[64];
	/* ring_shape() of its fields, since the two sides may be of different builds. */
	uint32_t shape;
	uint32_t pool;
	int32_t recording;
	uint32_t wants_stack;
};

/* Only the recorder writes this. */
struct ring_header {
	char magic[16];
	/* Whether times are the cycle counter, and not CLOCK_MONOTONIC. */
	uint32_t counts_cycles;
	uint32_t event_count;
	/* Nonzero while the recorder wants RING_STATE. */
	int32_t mirrors_objects;
	uint32_t unused;
	struct ring_geometry pools[RING_POOLS];
	struct ring_event events[RING_MAX_EVENTS];
};

/* What writers change starts here, on a page of its own whatever the page size. */
#define RING_SHARED_OFFSET 65536

struct ring_shared {
	struct {
		uint64_t lost __attribute__((aligned(64)));
		uint32_t taken[RING_MAX_CHUNKS / 32] __attribute__((aligned(64)));
	} pools[RING_POOLS];
	/* Numbers the processes, whose pids may repeat and may be of another namespace. */
	uint32_t writers;
};

#define RING_CHUNKS_OFFSET (RING_SHARED_OFFSET + RING_MIN_CHUNK)
static_assert(sizeof(struct ring_header) <= RING_SHARED_OFFSET, "the header is too long");
static_assert(sizeof(struct ring_shared) <= RING_MIN_CHUNK, "the shared part is too long");

#define RING_CLOSED (UINT32_C(1) << 31)

struct ring_chunk {
	/* Bytes of whole records, and RING_CLOSED. The rest is valid once this is not 0. */
	uint32_t used;
	uint32_t writer;
	int32_t pid, tid;
	char records[];
};

/* The event's fields follow, as CTF has them. In RING_STATE an object's id comes first. */
struct ring_record {
	uint16_t size, id;
	uint64_t time;
} __attribute__((packed));

/* A bit of the id, in RING_OBJECTS and RING_FAILURES: a stack (stack.h) comes before the fields. */
#define RING_WITH_STACK 0x4000

/* Ids in RING_STATE, with no fields. The object's live_* events follow the first. */
#define RING_OBJECT_CHANGED 0xfffe
#define RING_OBJECT_GONE 0xffff

static inline uint64_t ring_clock(bool counts_cycles)
{
	struct timespec now;

#ifdef __x86_64__
	if (__builtin_expect(counts_cycles, 1))
		return __builtin_ia32_rdtsc();
#endif
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* As RDMA_FIELD, this spells out all that decides how an event is laid out. */
#define RING_FIELD_SHAPE(kind, type, member, extra, doc) #kind " " #type " " #member ";"

/* FNV-1a. */
static inline uint32_t ring_shape(const char *fields)
{
	uint32_t hash = 2166136261;

	while (*fields)
		hash = (hash ^ (uint8_t)*fields++) * 16777619;
	return hash;
}

#endif
