// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ranks whose settings are not those of the rest of their job. */
#include "triggers.h"

struct odd_ranks {
	const GPtrArray *ranks;
	GPtrArray *differences;
};

static bool are_the_same(const GPtrArray *a, const GPtrArray *b)
{
	return a->len == b->len && !memcmp(a->pdata, b->pdata, a->len * sizeof(*a->pdata));
}

static bool share_a_host(const GPtrArray *a, const GPtrArray *b)
{
	g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < a->len; i++)
		g_hash_table_add(hosts, AS(process, a->pdata[i])->host);
	for (guint i = 0; i < b->len; i++)
		if (g_hash_table_contains(hosts, AS(process, b->pdata[i])->host))
			return true;
	return false;
}

/* Without a usual value each rank has its own, unless the hosts fall into two halves. */
static bool has_usual_value(const struct setting *setting)
{
	const struct setting_value *const *values = (void *)setting->values->pdata;

	return 2 * values[0]->processes->len > setting->count ||
	       (setting->values->len == 2 &&
		!share_a_host(values[0]->processes, values[1]->processes));
}

static void add_difference(GArray *groups, struct setting *setting, struct setting_value *value)
{
	guint i = 0;

	while (i < groups->len &&
	       !are_the_same(g_array_index(groups, struct odd_ranks, i).ranks, value->processes))
		i++;
	if (i == groups->len)
		g_array_append_vals(groups,
				    &(struct odd_ranks){ value->processes, g_ptr_array_new() }, 1);
	g_ptr_array_add(g_array_index(groups, struct odd_ranks, i).differences, setting);
	g_ptr_array_add(g_array_index(groups, struct odd_ranks, i).differences, value);
}

void judge_settings(struct inquiry *q, const struct job *job)
{
	g_autoptr(GPtrArray) settings = settings_of(q->model, job->processes);
	g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct odd_ranks));

	for (guint i = 0; i < settings->len; i++) {
		struct setting *setting = settings->pdata[i];

		if (differs_by_design(setting) || !has_usual_value(setting))
			continue;
		for (guint j = 1; j < setting->values->len; j++)
			add_difference(groups, setting, setting->values->pdata[j]);
	}
	for (guint i = 0; i < groups->len; i++) {
		struct odd_ranks *group = &g_array_index(groups, struct odd_ranks, i);

		JUDGE(settings, q, ON_ODD_SETTINGS, group->ranks, group->differences);
		g_ptr_array_unref(group->differences);
	}
}
