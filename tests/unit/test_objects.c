// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include <trace-subpkg/lib/objects.h>

#include "unit.h"

#define KEYS 3

static const struct object_type type = { OBJECT_PD, sizeof(struct object), NULL, NULL };

void fire_untraced(const char *what)
{
	abort();
}

static struct object *add(const void *key)
{
	struct object *object = object_new(&type, NULL, object_next_id());

	assert_true(object_add(object, key));
	return object;
}

/* One that stayed in the table after it was freed would crash the host at ibv_close_device(). */
static void objects_that_wrap_round_the_table_are_removed(void **state)
{
	static const char addresses[1 << 20];
	struct object *objects[KEYS];
	const char *keys[KEYS], *key = addresses;

	object_remove(add(key), key);
	for (int i = 0; i < KEYS; i++) {
		while (map_home(live.objects.table, (uintptr_t)++key) !=
		       map_size(live.objects.table) - 1)
			;
		keys[i] = key;
		objects[i] = add(key);
	}
	for (int i = KEYS; i--;) {
		assert_ptr_equal(object_at(keys[i]), objects[i]);
		object_remove(objects[i], keys[i]);
		assert_int_equal(live.objects.count, i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(objects_that_wrap_round_the_table_are_removed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
