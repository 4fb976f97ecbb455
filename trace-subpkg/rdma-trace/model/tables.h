/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Containers: tables keyed by two numbers, and arrays of events. */
#ifndef RDMA_TRACE_MODEL_TABLES_H
#define RDMA_TRACE_MODEL_TABLES_H

#include "catalogue/event.h"

struct pair {
	uint64_t a, b;
};

GHashTable *pair_table_new(GDestroyNotify free_value);
void *pair_lookup(GHashTable *table, uint64_t a, uint64_t b);
void pair_insert(GHashTable *table, uint64_t a, uint64_t b, void *value);
void pair_remove(GHashTable *table, uint64_t a, uint64_t b);

/* A table of GPtrArrays. pair_list() makes the one that is asked for, if it is new. */
GHashTable *pair_lists_new(void);
GPtrArray *pair_list(GHashTable *lists, uint64_t a, uint64_t b);

struct indexes {
	guint begin, end;
};

/*
 * In a list that is sorted by time_of(), the `count` items up to `time` and as many
 * after it. Numbers and keys are reused, so only the holders near a moment matter.
 */
struct indexes items_near(const GPtrArray *list, int64_t (*time_of)(const void *item), int64_t time,
			  guint count);

/* Holds a reference to each event in it. */
GPtrArray *event_array_new(void);
void drop_event(void *event);

#endif
