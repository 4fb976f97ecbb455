/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The live verbs objects, found by the address that the host knows them by. */
#ifndef RDMA_TRACE_OBJECTS_H
#define RDMA_TRACE_OBJECTS_H

#include <trace-subpkg/abi/live.h>
#include "lock.h"
#include "map.h"
#include "verbs/sites.h"

struct object_type {
	enum object_kind kind;
	size_t size;
	/* Both run with the objects locked. release may be NULL. */
	void (*dump)(const struct object *object);
	void (*release)(struct object *object);
};

RDMA_TRACE_HIDDEN extern struct live_root live;

/* Takes no lock, and returns an object of any kind. It lasts while the host keeps its own. */
struct object *object_at(const void *key);

static inline void *object_find(const void *key, enum object_kind kind)
{
	struct object *object = object_at(key);

	return object && object->kind == kind ? object : NULL;
}

/* The same for a wrapper's fast path, which must take the slow one if it gets NULL. */
static inline void *object_peek(const void *key, enum object_kind kind)
{
	struct object *object = (struct object *)map_peek(&live.objects, (uintptr_t)key);

	return __builtin_expect(object && object->kind == kind, 1) ? object : NULL;
}

/* Returns 0 for NULL, and RDMA_ABSENT for what was not seen being made. */
int64_t object_id(const void *key);
int64_t object_next_id(void);

/* Returns zeroed memory of the type's size, or reports the loss. */
void *object_new(const struct object_type *type, struct device *device, int64_t id);
/* Frees the object if it cannot be added. */
bool object_add(struct object *object, const void *key);
/* Its OBJECT_DIRECT goes with it. */
void object_remove(struct object *object, const void *key);
void objects_remove_all_of(const struct device *device);

/* Around every change to what a state dump shows. They take and drop the lock. */
void object_begin_change(struct object *object);
void object_end_change(struct object *object);

/* changed hears of each object that there is, or is made, changed or gone. It has the lock. */
void objects_watch(void (*changed)(const struct object *object, bool gone));
/* These two need the objects locked. */
void objects_for_each(enum object_kind kind, void (*visit)(struct object *object));
void object_dump(const struct object *object);
void objects_dump(void);
void objects_reseed(void);

#endif
