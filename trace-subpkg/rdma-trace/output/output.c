// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>

#include "output.h"

void print_losses(const struct trace_totals *totals, unsigned int most_warnings)
{
	if (totals->lost_events)
		print_line("Warning: %" PRIu64 " events were lost, so what follows is incomplete.",
			   totals->lost_events);
	if (totals->lost_packets)
		print_line("Warning: %" PRIu64
			   " whole buffers of events were lost, so what follows is incomplete.",
			   totals->lost_packets);
	for (guint i = 0; i < MIN(totals->warnings->len, most_warnings); i++)
		print_line("Warning: %s.", (char *)totals->warnings->pdata[i]);
	if (totals->warnings->len > most_warnings)
		print_line("Warning: --json has %u more warnings.",
			   totals->warnings->len - most_warnings);
}

void add_losses(struct json_object *object, const struct trace_totals *totals)
{
	put(object, "lost_events", json_object_new_uint64(totals->lost_events));
	put(object, "lost_packets", json_object_new_uint64(totals->lost_packets));
	put(object, "warnings", texts_json(totals->warnings));
	put_count(object, "events", totals->events);
	totals_add_verdict(totals, object);
}

void put(struct json_object *object, const char *key, struct json_object *value)
{
	json_object_object_add(object, key, value);
}

void put_process(struct json_object *object, const struct process *process)
{
	put_text(object, "host", process ? process->host->name : NULL);
	put_count(object, "pid", process ? process->pid : RDMA_ABSENT);
	put_count(object, "rank", process ? process->rank : RDMA_ABSENT);
	put_count(object, "instance", process ? process->instance : RDMA_ABSENT);
	put_count(object, "attempt", process ? process->attempt : RDMA_ABSENT);
}

struct json_object *processes_json(const GPtrArray *processes)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; processes && i < processes->len; i++) {
		struct json_object *entry = json_object_new_object();

		put_process(entry, processes->pdata[i]);
		json_object_array_add(array, entry);
	}
	return array;
}

struct json_object *hex_json(uint64_t value)
{
	g_autofree char *text = g_strdup_printf("0x%" PRIx64, value);

	return json_object_new_string(text);
}

struct json_object *texts_json(const GPtrArray *texts)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < texts->len; i++)
		json_object_array_add(array, text_for_json(texts->pdata[i]));
	return array;
}
