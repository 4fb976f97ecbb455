// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <pthread.h>
#include <stdlib.h>

#include <trace-subpkg/lib/map.h>

#include "unit.h"

#define KEYS 3000
#define STEADY 100

static uintptr_t key_of(unsigned int i)
{
	return 0x10000 + (uintptr_t)i * 48;
}

static void agrees_with_an_array(void **state)
{
	static uintptr_t values[KEYS];
	struct map map = {};
	unsigned int seed = 1;
	size_t count = 0;

	for (uintptr_t step = 1; step < 200000; step++) {
		unsigned int i = rand_r(&seed) % KEYS;

		assert_int_equal(map_get(&map, key_of(i)), values[i]);
		count -= !!values[i];
		values[i] = rand_r(&seed) % 3 ? step : 0;
		count += !!values[i];
		if (values[i])
			assert_true(map_put(&map, key_of(i), step));
		else
			map_remove(&map, key_of(i));
		assert_int_equal(map.count, count);
	}
	map_free(&map);
}

static struct map shared;
static int done;

/* Returns how many look-ups went wrong. */
static void *read_steady_keys(void *unused)
{
	uintptr_t wrong = 0;

	while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
		for (unsigned int i = 0; i < STEADY; i++)
			wrong += map_get(&shared, key_of(i)) != i + 1;
		wrong += map_get(&shared, 1) != 0;
	}
	return (void *)wrong;
}

static void readers_miss_nothing_while_it_changes(void **state)
{
	pthread_t reader;
	void *wrong;

	for (unsigned int i = 0; i < STEADY; i++)
		assert_true(map_put(&shared, key_of(i), i + 1));
	assert_int_equal(pthread_create(&reader, NULL, read_steady_keys, NULL), 0);
	for (unsigned int size = 64; size < 100000; size += size / 4) {
		for (unsigned int i = STEADY; i < size; i++)
			assert_true(map_put(&shared, key_of(i), i + 1));
		for (unsigned int i = STEADY; i < size; i++)
			map_remove(&shared, key_of(i));
	}
	__atomic_store_n(&done, 1, __ATOMIC_RELAXED);
	pthread_join(reader, &wrong);
	assert_null(wrong);
	map_free(&shared);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_an_array),
		cmocka_unit_test(readers_miss_nothing_while_it_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
