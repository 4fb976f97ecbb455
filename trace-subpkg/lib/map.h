/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A hash table whose readers take no lock. Writers exclude each other with a
 * lock of their own. Keys and values are never 0.
 */
#ifndef RDMA_TRACE_MAP_H
#define RDMA_TRACE_MAP_H

#include <stdbool.h>

#include <trace-subpkg/abi/map.h>

static inline size_t map_home(uintptr_t table, uintptr_t key)
{
	return (uint64_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (-table & MAP_BITS_MASK);
}

/* Returns 0 if the slot does not hold key, or lost it while we looked. */
static inline uintptr_t map_read_slot(const struct map_slot *slot, uintptr_t key)
{
	uintptr_t value;

	/* Each acquire keeps the next load after it. */
	if (__atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) != key)
		return 0;
	value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
	return __atomic_load_n(&slot->key, __ATOMIC_RELAXED) == key ? value : 0;
}

uintptr_t map_search(const struct map *map, uintptr_t key);

/* Makes no call, but may return 0 for a key that is being moved. The map has had an entry. */
static inline uintptr_t map_peek(const struct map *map, uintptr_t key)
{
	uintptr_t table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);
	const struct map_slot *slot = map_slots(table) + map_home(table, key);
	uintptr_t value;

	while (__builtin_expect(__atomic_load_n(&slot->key, __ATOMIC_ACQUIRE) != key, 0))
		if (!__atomic_load_n(&slot->key, __ATOMIC_RELAXED) ||
		    ++slot == map_slots(table) + map_size(table))
			return 0;
	value = __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE);
	return __builtin_expect(__atomic_load_n(&slot->key, __ATOMIC_RELAXED) == key, 1) ? value :
											   0;
}

/* For a key that is there. It passes over empty slots, so it never waits for a writer. */
static inline uintptr_t map_get_present(const struct map *map, uintptr_t key)
{
	uintptr_t value = map_peek(map, key);

	for (size_t step = 0; __builtin_expect(!value, 0); step++) {
		uintptr_t table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);

		value = map_read_slot(
			map_slots(table) + ((map_home(table, key) + step) & (map_size(table) - 1)),
			key);
	}
	return value;
}

/* Returns 0 if key is not there. */
static inline uintptr_t map_get(const struct map *map, uintptr_t key)
{
	uintptr_t value;

	if (!__atomic_load_n(&map->table, __ATOMIC_RELAXED))
		return 0;
	value = map_peek(map, key);
	return __builtin_expect(value != 0, 1) ? value : map_search(map, key);
}

/* Adds or replaces. Returns false if there is no memory. */
bool map_put(struct map *map, uintptr_t key, uintptr_t value);
void map_remove(struct map *map, uintptr_t key);
/* Only once no reader is left. */
void map_free(struct map *map);

#endif
