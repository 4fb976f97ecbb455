// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "tables.h"

static guint pair_hash(const void *key)
{
	const struct pair *pair = key;

	return (pair->a * UINT64_C(0x9e3779b97f4a7c15) + pair->b) * UINT64_C(0x9e3779b97f4a7c15) >>
	       32;
}

static gboolean pair_equal(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct pair));
}

GHashTable *pair_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(pair_hash, pair_equal, g_free, free_value);
}

void *pair_lookup(GHashTable *table, uint64_t a, uint64_t b)
{
	return g_hash_table_lookup(table, &(struct pair){ a, b });
}

void pair_insert(GHashTable *table, uint64_t a, uint64_t b, void *value)
{
	struct pair *key = g_new(struct pair, 1);

	*key = (struct pair){ a, b };
	g_hash_table_insert(table, key, value);
}

void pair_remove(GHashTable *table, uint64_t a, uint64_t b)
{
	g_hash_table_remove(table, &(struct pair){ a, b });
}

void drop_event(void *event)
{
	event_drop(event);
}

GPtrArray *event_array_new(void)
{
	return g_ptr_array_new_with_free_func(drop_event);
}

struct indexes items_near(const GPtrArray *list, int64_t (*time_of)(const void *item), int64_t time,
			  guint count)
{
	guint low = 0, high = list->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (time_of(list->pdata[middle]) <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct indexes){ low - MIN(low, count), MIN(low + count, list->len) };
}

GHashTable *pair_lists_new(void)
{
	return pair_table_new((GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *pair_list(GHashTable *lists, uint64_t a, uint64_t b)
{
	GPtrArray *list = pair_lookup(lists, a, b);

	if (!list) {
		list = g_ptr_array_new();
		pair_insert(lists, a, b, list);
	}
	return list;
}
