// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "settings.h"

#include <string.h>

#include "fabric.h"
#include "tables.h"
#include "text.h"

/* An interned name to a GPtrArray of the interned values that one process has. */
typedef GHashTable Values;

static void add(Values *values, const char *name, const char *text)
{
	GPtrArray *texts = pair_list(values, (uintptr_t)g_intern_string(name), 0);

	text = g_intern_string(text);
	if (text && !g_ptr_array_find(texts, text, NULL))
		g_ptr_array_add(texts, (char *)text);
}

static void add_number(Values *values, const char *name, int64_t number, const char *unit)
{
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT " %s", number, unit);

	add(values, name, number > 0 ? text : NULL);
}

static void add_known(Values *values, const char *name, const char *text)
{
	add(values, name, text && *text ? text : NULL);
}

static void add_connection(const struct model *model, Values *values, const struct connection *c)
{
	const struct device *device = object_device(model, &c->qp->object);
	const struct event *port = device_port(device, attributes(c)->port_num, RDMA_ABSENT);
	const struct noted_port *noted = noted_port(c);
	int32_t gid_type = attributes(c)->sgid_type;

	add_known(values, "rdma-core",
		  TEXT(device_opening(model, &c->qp->object), rdma_core_version));
	add_known(values, "the firmware", noted ? noted->firmware : NULL);
	add_number(values, "the link rate", NUMBER(port, speed_mbps), "Mbit/s");
	add_number(values, "the port's MTU", mtu_bytes(NUMBER(port, active_mtu)), "bytes");
	if (gid_type != RDMA_ABSENT)
		add_known(values, "the GID type",
			  field_label(field_in(c->attributes, NUMBER_FIELD(sgid_type)), gid_type));
}

static void add_variables(Values *values, const struct noted_process *noted, GHashTable *variables)
{
	add_known(values, "the memlock limit", noted->memlock);
	if (!noted->settings)
		return;
	json_object_object_foreach(noted->settings, name, value) {
		add(values, name, json_object_get_string(value));
		g_hash_table_add(variables, (char *)g_intern_string(name));
	}
}

static void value_free(void *data)
{
	g_ptr_array_unref(AS(setting_value, data)->processes);
	g_free(data);
}

static void setting_free(void *data)
{
	g_ptr_array_unref(AS(setting, data)->values);
	g_free(data);
}

struct gathering {
	GPtrArray *settings;
	/* By the name and 0, a setting; by the name and the text, its value. */
	GHashTable *known;
};

static void count(struct gathering *all, const char *name, const char *text, void *process)
{
	struct setting *setting = pair_lookup(all->known, (uintptr_t)name, 0);
	struct setting_value *value = pair_lookup(all->known, (uintptr_t)name, (uintptr_t)text);

	if (!setting) {
		setting = g_new(struct setting, 1);
		*setting = (struct setting){ name, g_ptr_array_new_with_free_func(value_free) };
		pair_insert(all->known, (uintptr_t)name, 0, setting);
		g_ptr_array_add(all->settings, setting);
	}
	if (!value) {
		value = g_new(struct setting_value, 1);
		*value = (struct setting_value){ text, g_ptr_array_new() };
		pair_insert(all->known, (uintptr_t)name, (uintptr_t)text, value);
		g_ptr_array_add(setting->values, value);
	}
	g_ptr_array_add(value->processes, process);
	setting->count++;
}

static void count_process(struct gathering *all, struct process *process, Values *values,
			  GHashTable *variables)
{
	const struct pair *key;
	GHashTableIter each;
	GPtrArray *texts;
	const char *name;

	g_hash_table_iter_init(&each, values);
	while (g_hash_table_iter_next(&each, (void **)&key, (void **)&texts)) {
		g_autofree char *joined = NULL;

		if (!texts->len)
			continue;
		g_ptr_array_sort(texts, by_text);
		g_ptr_array_add(texts, NULL);
		joined = g_strjoinv(" and ", (char **)texts->pdata);
		count(all, (const char *)(uintptr_t)key->a, g_intern_string(joined), process);
	}
	if (!process->noted || !process->noted->settings ||
	    g_str_equal(process->noted->environment, "cut"))
		return;
	g_hash_table_iter_init(&each, variables);
	while (g_hash_table_iter_next(&each, (void **)&name, NULL))
		if (!pair_lookup(values, (uintptr_t)name, 0))
			count(all, name, g_intern_static_string(SETTING_NOT_SET), process);
}

static int commonest_first(const void *left, const void *right)
{
	const struct setting_value *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->processes->len < b->processes->len) - (a->processes->len > b->processes->len);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(AS(setting, *(void *const *)left)->name,
		      AS(setting, *(void *const *)right)->name);
}

GPtrArray *settings_of(const struct model *model, const GPtrArray *processes)
{
	g_autoptr(GHashTable) by_process =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) known = pair_table_new(NULL);
	struct gathering all = { g_ptr_array_new_with_free_func(setting_free), known };

	for (guint i = 0; i < processes->len; i++) {
		struct process *process = processes->pdata[i];
		Values *values = pair_lists_new();

		g_hash_table_insert(by_process, process, values);
		if (process->noted)
			add_variables(values, process->noted, variables);
	}
	for (guint i = 0; i < model->qps->len; i++) {
		const struct qp *qp = model->qps->pdata[i];
		Values *values = g_hash_table_lookup(by_process, qp->object.process);

		/* Libraries make QPs to probe devices that they then do not use. */
		if (values && qp->connection->ready)
			add_connection(model, values, qp->connection);
	}
	for (guint i = 0; i < processes->len; i++)
		count_process(&all, processes->pdata[i],
			      g_hash_table_lookup(by_process, processes->pdata[i]), variables);
	for (guint i = 0; i < all.settings->len; i++)
		g_ptr_array_sort(AS(setting, all.settings->pdata[i])->values, commonest_first);
	g_ptr_array_sort(all.settings, by_name);
	return all.settings;
}

bool differs_by_design(const struct setting *setting)
{
	/* Variables that name a device, an address or a file, or that only say what is logged. */
	static const char *const parts[] = { "_HCA",	"DEVICE", "IFNAME", "IFACE", "GID_INDEX",
					     "GID_IDX", "HOSTID", "_ADDR",  "_FILE", "_DIR",
					     "_RANK",	"DEBUG",  "_LOG",   "_ID" };

	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		const char *at = strstr(setting->name, parts[i]);
		const char *end = at ? at + strlen(parts[i]) : NULL;

		if (end && (!*end || *end == '_' || g_str_equal(end, "S")))
			return true;
	}
	return false;
}
