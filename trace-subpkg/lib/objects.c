// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "objects.h"
#include "verbs/sites.h"

/* There only in a host that was built with LeakSanitizer. */
void __lsan_register_root_region(const void *begin, size_t size) __attribute__((weak));

struct map objects;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* The process that is forking, while it holds the lock. */
static pid_t forker;
static int64_t id_base;
static unsigned long ids_given;

void objects_lock(void)
{
	pthread_mutex_lock(&lock);
}

void objects_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void objects_before_fork(void)
{
	objects_lock();
	__atomic_store_n(&forker, getpid(), __ATOMIC_RELAXED);
}

void objects_after_fork(void)
{
	__atomic_store_n(&forker, 0, __ATOMIC_RELAXED);
	objects_unlock();
}

static bool lock_within_a_second(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	return !pthread_mutex_timedlock(&lock, &deadline);
}

/*
 * A host whose own fork handlers call LTTng's may be waiting for this dump, in
 * the parent or in the child, while ours hold the lock.
 */
static bool lock_for_dump(void)
{
	pid_t holder = __atomic_load_n(&forker, __ATOMIC_RELAXED);

	if (holder && holder != getpid())
		return false;
	while (!lock_within_a_second())
		if (__atomic_load_n(&forker, __ATOMIC_RELAXED))
			return false;
	return true;
}

/* Ids count up from a random place, so that no two processes share one. */
void objects_reseed(void)
{
	int saved_errno = errno;
	uint64_t seed = (uint64_t)getpid() << 40 ^ rdma_trace_now() << 8;

	/* Before the kernel has entropy, the time and pid have to do. */
	(void)!getrandom(&seed, sizeof(seed), GRND_NONBLOCK);
	id_base = (int64_t)(seed >> 2 & ~UINT64_C(0xff));
	errno = saved_errno;
}

int64_t object_next_id(void)
{
	return id_base + (int64_t)__atomic_add_fetch(&ids_given, 1, __ATOMIC_RELAXED);
}

int64_t object_id(const void *key)
{
	const struct object *object;

	if (!key)
		return 0;
	object = (const struct object *)map_get(&objects, (uintptr_t)key);
	return object ? object->id : RDMA_ABSENT;
}

void *object_new(const struct object_type *type, struct device *device, int64_t id)
{
	struct object *object = calloc(1, type->size);

	if (!object) {
		fire_untraced("object");
		return NULL;
	}
	object->type = type;
	object->id = id;
	object->device = device;
	return object;
}

static void release(struct object *object)
{
	if (object->type->release)
		object->type->release(object);
	free(object);
}

/* It does not look in mapped memory, and would fail the host for our objects. */
static void show_table_to_leak_checker(void)
{
	static uintptr_t shown;

	if (!__lsan_register_root_region || objects.table == shown)
		return;
	shown = objects.table;
	__lsan_register_root_region(map_slots(shown), map_size(shown) * sizeof(struct map_slot));
}

bool object_add(struct object *object, const void *key)
{
	bool added;

	objects_lock();
	added = map_put(&objects, (uintptr_t)key, (uintptr_t)object);
	show_table_to_leak_checker();
	if (!added)
		release(object);
	objects_unlock();
	if (!added)
		fire_untraced("object");
	return added;
}

void object_remove(struct object *object, const void *key)
{
	objects_lock();
	/* The host's object is freed, so another may have its address by now. */
	if (object_id(key) == object->id)
		map_remove(&objects, (uintptr_t)key);
	release(object);
	objects_unlock();
}

void objects_remove_all_of(const struct device *device)
{
	struct map_slot *slot;

	objects_lock();
	map_for_each(&objects, slot)
	{
		/* A removal may move another entry into this slot. */
		while (slot->key && ((struct object *)slot->value)->device == device) {
			struct object *object = (struct object *)slot->value;

			map_remove(&objects, slot->key);
			release(object);
		}
	}
	objects_unlock();
}

void objects_dump(void)
{
	const struct map_slot *slot;
	enum object_rank rank;

	if (!lock_for_dump()) {
		fire_untraced("object");
		return;
	}
	for (rank = 0; rank < RANKS; rank++) {
		map_for_each(&objects, slot)
		{
			const struct object *object = (const struct object *)slot->value;

			if (slot->key && object->type->rank == rank)
				object->type->dump(object);
		}
	}
	objects_unlock();
}
