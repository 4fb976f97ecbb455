// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Linear probing. A removal moves later entries back, so it leaves no mark. */
#include <sched.h>
#include <sys/mman.h>

#include "map.h"
#include "pages.h"

#define FIRST_BITS 8
#define OUTGROWN(map) (sizeof((map)->outgrown) / sizeof((map)->outgrown[0]))

static size_t table_bytes(uintptr_t table)
{
	return map_size(table) * sizeof(struct map_slot);
}

/* The slot that holds key, or the empty one where it belongs. */
static struct map_slot *probe(uintptr_t table, uintptr_t key)
{
	struct map_slot *slots = map_slots(table);
	size_t i = map_home(table, key);

	for (;; i = (i + 1) & (map_size(table) - 1)) {
		uintptr_t found = __atomic_load_n(&slots[i].key, __ATOMIC_ACQUIRE);

		if (!found || found == key)
			return &slots[i];
	}
}

/* A hit is always right. A miss is right only if nothing moved meanwhile. */
uintptr_t map_search(const struct map *map, uintptr_t key)
{
	for (;;) {
		unsigned int moves = __atomic_load_n(&map->moves, __ATOMIC_ACQUIRE);
		uintptr_t table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);
		uintptr_t value = map_read_slot(probe(table, key), key);

		if (value)
			return value;
		if (moves & 1)
			sched_yield();
		else if (__atomic_load_n(&map->moves, __ATOMIC_RELAXED) == moves)
			return 0;
	}
}

static void count_move(struct map *map)
{
	__atomic_fetch_add(&map->moves, 1, __ATOMIC_ACQ_REL);
}

/* The key is cleared first, so no reader pairs it with another key's value. */
static void write_slot(struct map_slot *slot, uintptr_t key, uintptr_t value)
{
	if (slot->key != key)
		__atomic_store_n(&slot->key, 0, __ATOMIC_RELEASE);
	__atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
	__atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
}

static bool grow(struct map *map)
{
	uintptr_t old = map->table;
	uintptr_t bits = old ? (old & MAP_BITS_MASK) + 1 : FIRST_BITS;
	struct map_slot *slot;
	uintptr_t table;
	void *memory;

	if (bits - FIRST_BITS >= OUTGROWN(map))
		return false;
	memory = map_private(table_bytes(bits));
	if (!memory)
		return false;

	table = (uintptr_t)memory | bits;
	map_for_each(map, slot) if (slot->key)
		write_slot(probe(table, slot->key), slot->key, slot->value);

	count_move(map);
	__atomic_store_n(&map->table, table, __ATOMIC_RELEASE);
	count_move(map);

	/* A reader still in the old table finds zeros, and tries again. */
	map->outgrown[bits - FIRST_BITS] = old;
	if (old)
		madvise(map_slots(old), table_bytes(old), MADV_DONTNEED);
	return true;
}

bool map_put(struct map *map, uintptr_t key, uintptr_t value)
{
	struct map_slot *slot;

	if (map->count >= map_size(map->table) / 4 * 3 && !grow(map))
		return false;
	slot = probe(map->table, key);
	map->count += !slot->key;
	write_slot(slot, key, value);
	return true;
}

void map_remove(struct map *map, uintptr_t key)
{
	struct map_slot *slots = map_slots(map->table);
	size_t mask = map_size(map->table) - 1;
	size_t hole, i;

	if (!map->table)
		return;
	hole = probe(map->table, key) - slots;
	if (!slots[hole].key)
		return;

	count_move(map);
	for (i = (hole + 1) & mask; slots[i].key; i = (i + 1) & mask) {
		size_t from_home = (i - map_home(map->table, slots[i].key)) & mask;

		if (from_home >= ((i - hole) & mask)) {
			write_slot(&slots[hole], slots[i].key, slots[i].value);
			hole = i;
		}
	}
	__atomic_store_n(&slots[hole].key, 0, __ATOMIC_RELEASE);
	count_move(map);
	map->count--;
}

void map_free(struct map *map)
{
	size_t i;

	for (i = 0; i < OUTGROWN(map); i++)
		if (map->outgrown[i])
			munmap(map_slots(map->outgrown[i]), table_bytes(map->outgrown[i]));
	if (map->table)
		munmap(map_slots(map->table), table_bytes(map->table));
}
