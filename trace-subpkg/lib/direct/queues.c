// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "queues.h"

/* Numbers have 24 bits. */
static uintptr_t number_key(enum object_kind kind, uint32_t number)
{
	return (uintptr_t)kind << 24 | (number & 0xffffff);
}

void number_set(struct device *device, enum object_kind kind, uint32_t number, const void *key)
{
	bool is_set = true;

	objects_lock();
	if (key)
		is_set = map_put(&device->numbers, number_key(kind, number), (uintptr_t)key);
	else
		map_remove(&device->numbers, number_key(kind, number));
	objects_unlock();
	if (!is_set)
		fire_untraced("object");
}

void *object_numbered(const struct device *device, enum object_kind kind, uint32_t number)
{
	uintptr_t key = map_get(&device->numbers, number_key(kind, number));

	return key ? object_at((void *)key) : NULL;
}

int64_t id_numbered(const struct device *device, enum object_kind kind, uint32_t number)
{
	const struct object *object = object_numbered(device, kind, number);

	if (object && object->kind == OBJECT_DIRECT)
		return ((const struct direct *)object)->e.object;
	return object && object->kind == kind ? object->id : RDMA_ABSENT;
}

static void dump_direct(const struct object *object)
{
	rdma_core_verbs_live_direct_queue_fire(&((const struct direct *)object)->e);
}

/* The firmware may have given the number to another object by now. */
static void release_direct(struct object *object)
{
	const struct direct *direct = (const struct direct *)object;
	uintptr_t key = number_key(direct->kind, direct->ring.number);

	if (map_get(&object->device->numbers, key) == (uintptr_t)direct_key(direct->e.object))
		map_remove(&object->device->numbers, key);
}

static const struct object_type direct_type = { OBJECT_DIRECT, sizeof(struct direct), dump_direct,
						release_direct };

void direct_add(const struct object *owner, const struct direct_ring *ring, const char *unreadable)
{
	struct direct *direct = owner && !direct_of(owner->id) ?
					object_new(&direct_type, owner->device, object_next_id()) :
					NULL;

	if (!direct)
		return;
	direct->e = (typeof(direct->e)){ owner->device->name, owner->id, unreadable ?: "" };
	direct->ring = *ring;
	direct->kind = owner->kind;
	if (unreadable)
		direct->ring.entries = 0;
	rdma_core_verbs_direct_queue_fire(&direct->e);
	if (object_add(&direct->object, direct_key(owner->id)))
		number_set(owner->device, owner->kind, ring->number, direct_key(owner->id));
}
