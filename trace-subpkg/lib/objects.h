/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The live verbs objects, found by the address that the host knows them by. */
#ifndef RDMA_TRACE_OBJECTS_H
#define RDMA_TRACE_OBJECTS_H

#include "map.h"

struct device;
struct object;

/* A state dump goes by rank, so that an object follows those that it names. */
enum object_rank {
	RANK_DEVICE,
	RANK_DOMAIN,
	RANK_IN_DOMAIN,
	RANK_RECEIVE_QUEUE,
	RANK_QP,
	RANK_ON_QP,
	RANKS
};

struct object_type {
	enum object_rank rank;
	size_t size;
	/* Both run with the objects locked. release may be NULL. */
	void (*dump)(const struct object *object);
	void (*release)(struct object *object);
};

/* The first member of each type's structure. */
struct object {
	const struct object_type *type;
	/* Unlike the address, it is never used again, here or elsewhere. */
	int64_t id;
	struct device *device;
	uint32_t async_events;
};

extern __attribute__((visibility("hidden"))) struct map objects;

/* Takes no lock. The result lasts while the host keeps its own object. */
static inline void *object_find(const void *key, const struct object_type *type)
{
	struct object *object = (struct object *)map_get(&objects, (uintptr_t)key);

	return object && object->type == type ? object : NULL;
}

/* The same for a wrapper's fast path, which must take the slow one if it gets NULL. */
static inline void *object_peek(const void *key, const struct object_type *type)
{
	struct object *object = (struct object *)map_peek(&objects, (uintptr_t)key);

	return __builtin_expect(object && object->type == type, 1) ? object : NULL;
}

/* Returns 0 for NULL, and RDMA_ABSENT for what was not seen being made. */
int64_t object_id(const void *key);
int64_t object_next_id(void);

/* Returns zeroed memory of the type's size, or reports the loss. */
void *object_new(const struct object_type *type, struct device *device, int64_t id);
/* Frees the object if it cannot be added. */
bool object_add(struct object *object, const void *key);
void object_remove(struct object *object, const void *key);
void objects_remove_all_of(const struct device *device);

void objects_dump(void);
void objects_reseed(void);

/* Guards the table, and whatever a dump reads. Never on the data path. */
void objects_lock(void);
void objects_unlock(void);
/* The same, over a fork. */
void objects_before_fork(void);
void objects_after_fork(void);

#endif
