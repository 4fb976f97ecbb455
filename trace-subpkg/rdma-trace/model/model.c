// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "feed.h"
#include "join.h"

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

struct model *model_new(void)
{
	struct model *model = g_new0(struct model, 1);

	model->processes = g_ptr_array_new_with_free_func(process_free);
	model->processes_by_pid = pair_table_new(NULL);
	model->objects = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, object_free);
	model->qps = g_ptr_array_new();
	model->qps_by_number = pair_table_new((GDestroyNotify)g_ptr_array_unref);
	model->windows = pair_table_new(NULL);
	model->suspect_keys = g_hash_table_new(NULL, NULL);
	model->cm_ids = pair_table_new(cm_id_free);
	model->cm_successes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_event);
	model->rejects = event_array_new();
	model->open_mads = pair_table_new(drop_event);
	model->stations = pair_table_new(station_free);
	model->addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_ptr_array_unref);
	return model;
}

void model_feed(void *context, const struct event *event)
{
	struct model *model = context;
	struct process *process;

	model->first_time = model->first_time ?: event->time;
	if (traffic_feed(model, event) || providers_feed(model, event))
		return;
	objects_feed(model, event);
	memory_feed(model, event);
	process = event_process(model, event);
	process_note_call(process, event);
	cm_feed(model, process, event);
	mads_feed(model, process, event);
}

void model_finish(struct model *model)
{
	objects_finish(model);
	join_connections(model);
}

void model_free(struct model *model)
{
	GHashTable *tables[] = {
		model->objects,	     model->processes_by_pid, model->qps_by_number,
		model->windows,	     model->suspect_keys,     model->cm_ids,
		model->cm_successes, model->open_mads,	      model->stations,
		model->addresses,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_hash_table_unref(tables[i]);
	g_ptr_array_unref(model->qps);
	g_ptr_array_unref(model->rejects);
	g_ptr_array_unref(model->processes);
	g_queue_clear(&model->freed);
	g_free(model);
}
