// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

#include <libibverbs/trace_note.h>

#include "objects.h"
#include "pool.h"

#define CACHE_LINE 64

/* clang-format off */
asm(".pushsection .note." LIVE_NOTE_NAME ", \"a\", %note\n"
    ".balign 4\n"
    ".long 2f - 1f, 4, " RDMA_TRACE_TEXT(LIVE_VERSION) "\n"
    "1: .asciz \"" LIVE_NOTE_NAME "\"\n"
    "2: .balign 4\n"
    ".long live - .\n"
    ".popsection");
/* clang-format on */
__attribute__((used)) struct live_root live;

/* Of the kinds that have had an object. */
static const struct object_type *types[OBJECT_KINDS];
static void (*watcher)(const struct object *object, bool gone);
static unsigned long ids_given;
static struct pool pools[OBJECT_KINDS];

/* Makes a sequence odd. The barrier keeps the changes after it, as an outside reader needs. */
static void begin_change(uint32_t *sequence)
{
	__atomic_fetch_add(sequence, 1, __ATOMIC_ACQ_REL);
}

static void end_change(uint32_t *sequence)
{
	__atomic_store_n(sequence, *sequence + 1, __ATOMIC_RELEASE);
}

/* Ids count up from a random place, so that no two processes share one. */
void objects_reseed(void)
{
	int saved_errno = errno;
	uint64_t seed = (uint64_t)getpid() << 40 ^ rdma_trace_now() << 8;

	/* Before the kernel has entropy, the time and pid have to do. */
	(void)!getrandom(&seed, sizeof(seed), GRND_NONBLOCK);
	live.id_base = (int64_t)(seed >> 2 & ~UINT64_C(0xff));
	errno = saved_errno;
}

int64_t object_next_id(void)
{
	return live.id_base + (int64_t)__atomic_add_fetch(&ids_given, 1, __ATOMIC_RELAXED);
}

struct object *object_at(const void *key)
{
	uintptr_t value;

	if (!__atomic_load_n(&live.objects.table, __ATOMIC_RELAXED))
		return NULL;
	value = map_peek(&live.objects, (uintptr_t)key);
	/* A signal handler must not wait for the change that it interrupted. */
	if (!value && !(objects_locked_here() && (live.sequence & 1)))
		value = map_search(&live.objects, (uintptr_t)key);
	return (struct object *)value;
}

int64_t object_id(const void *key)
{
	const struct object *object = key ? object_at(key) : NULL;

	if (!key)
		return 0;
	return object ? object->id : RDMA_ABSENT;
}

void *object_new(const struct object_type *type, struct device *device, int64_t id)
{
	bool is_locked = objects_locked_here();
	struct object *object;

	if (!is_locked)
		objects_lock();
	/* Each batch of ibv_wr_* writes to its QP, and the next QP may be another thread's. */
	pools[type->kind].size =
		type->kind == OBJECT_QP ? roundup(type->size, CACHE_LINE) : type->size;
	object = pool_take(&pools[type->kind]);
	if (!is_locked)
		objects_unlock();
	if (!object) {
		fire_untraced("object");
		return NULL;
	}
	memset(object, 0, type->size);
	__atomic_store_n(&types[type->kind], type, __ATOMIC_RELAXED);
	object->kind = type->kind;
	object->id = id;
	object->device = device;
	return object;
}

static const struct object_type *type_of(const struct object *object)
{
	return __atomic_load_n(&types[object->kind], __ATOMIC_RELAXED);
}

void object_dump(const struct object *object)
{
	type_of(object)->dump(object);
}

static void announce(struct object *object)
{
	watcher(object, false);
}

void objects_watch(void (*changed)(const struct object *object, bool gone))
{
	objects_lock();
	watcher = changed;
	for (enum object_kind kind = 0; changed && kind < OBJECT_KINDS; kind++)
		objects_for_each(kind, announce);
	objects_unlock();
}

static void tell_watcher(const struct object *object, bool gone)
{
	__atomic_store_n(&live.changes, live.changes + 1, __ATOMIC_RELAXED);
	if (watcher)
		watcher(object, gone);
}

static void release(struct object *object)
{
	tell_watcher(object, true);
	if (type_of(object)->release)
		type_of(object)->release(object);
	pool_give(&pools[object->kind], object);
}

bool object_add(struct object *object, const void *key)
{
	bool added;

	objects_lock();
	begin_change(&live.sequence);
	added = map_put(&live.objects, (uintptr_t)key, (uintptr_t)object);
	end_change(&live.sequence);
	if (added)
		tell_watcher(object, false);
	else
		release(object);
	objects_unlock();
	if (!added)
		fire_untraced("object");
	return added;
}

static void take_out(uintptr_t key)
{
	begin_change(&live.sequence);
	map_remove(&live.objects, key);
	end_change(&live.sequence);
}

void object_remove(struct object *object, const void *key)
{
	struct object *ring;

	objects_lock();
	ring = object_find(direct_key(object->id), OBJECT_DIRECT);
	if (ring) {
		take_out((uintptr_t)direct_key(object->id));
		release(ring);
	}
	/* The host's object is freed, so another may have its address by now. */
	if (object_id(key) == object->id)
		take_out((uintptr_t)key);
	release(object);
	objects_unlock();
}

void objects_remove_all_of(const struct device *device)
{
	struct map_slot *slot;

	objects_lock();
	map_for_each(&live.objects, slot)
	{
		/* A removal may move another entry into this slot. */
		while (slot->key && ((struct object *)slot->value)->device == device) {
			struct object *object = (struct object *)slot->value;

			take_out(slot->key);
			release(object);
		}
	}
	objects_unlock();
}

void object_begin_change(struct object *object)
{
	objects_lock();
	begin_change(&object->sequence);
}

void object_end_change(struct object *object)
{
	end_change(&object->sequence);
	tell_watcher(object, false);
	objects_unlock();
}

void objects_for_each(enum object_kind kind, void (*visit)(struct object *object))
{
	const struct map_slot *slot;

	map_for_each(&live.objects, slot)
	{
		struct object *object = (struct object *)slot->value;

		if (slot->key && object->kind == kind)
			visit(object);
	}
}

static void dump(struct object *object)
{
	object_dump(object);
}

void objects_dump(void)
{
	if (!objects_lock_unless_forking()) {
		fire_untraced("object");
		return;
	}
	for (enum object_kind kind = 0; kind < OBJECT_KINDS; kind++)
		objects_for_each(kind, dump);
	objects_unlock();
}
