// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* settings-differ. */
#include "explain/checks.h"

#define DIFFERENCES_NAMED 4

/* The host, if the ranks are all those of their job on it. Otherwise NULL. */
static const char *whole_host(const GPtrArray *ranks)
{
	const struct process *first = ranks->pdata[0];
	guint there = 0;

	for (guint i = 0; i < ranks->len; i++)
		if (AS(process, ranks->pdata[i])->host != first->host)
			return NULL;
	for (guint i = 0; i < first->job->processes->len; i++)
		there += AS(process, first->job->processes->pdata[i])->host == first->host;
	return there == ranks->len ? first->host->name : NULL;
}

static const struct event *event_of(const struct inquiry *q, const struct process *process)
{
	const GPtrArray *objects = objects_of(q, process);

	for (guint i = 0; i < objects->len; i++)
		if (AS(object, objects->pdata[i])->kind == OBJECT_DEVICE &&
		    AS(object, objects->pdata[i])->made)
			return AS(object, objects->pdata[i])->made;
	return process->dump ? process->dump->event : process->last_work;
}

struct finding *settings_differ(struct settings_trouble *t)
{
	const struct event *event = event_of(t->q, t->ranks->pdata[0]);
	guint count = t->differences->len / 2;
	g_autoptr(GString) list = g_string_new("");
	struct finding *finding;

	if (!event)
		return NULL;
	for (size_t i = 0; i < MIN(count, DIFFERENCES_NAMED); i++) {
		const struct setting *setting = t->differences->pdata[2 * i];
		const struct setting_value *odd = t->differences->pdata[2 * i + 1],
					   *usual = setting->values->pdata[0];

		g_string_append_printf(list, "%s%s is %.80s, against %.80s in %u of the ranks",
				       i ? "; " : "", setting->name, odd->text, usual->text,
				       usual->processes->len);
	}
	finding = found(
		event, "{0}[; and {1}][. That holds for all ranks on {2}]",
		"Unless that is meant, give all ranks the same.", STR(g_intern_string(list->str)),
		COUNT(count > DIFFERENCES_NAMED ? (int64_t)count - DIFFERENCES_NAMED : RDMA_ABSENT,
		      "more difference"),
		STR(whole_host(t->ranks)));
	for (guint i = 1; i < t->ranks->len; i++)
		finding_add_alike(finding, t->ranks->pdata[i]);
	return finding;
}
