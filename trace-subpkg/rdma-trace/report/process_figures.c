// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The entries of processes, ports and clocks. */
#include "figures.h"
#include "model/offsets.h"

#define EXAMPLES 10

static int slowest_first(const void *left, const void *right)
{
	const struct call_times *a = left, *b = right;

	return (a->max_ns < b->max_ns) - (a->max_ns > b->max_ns);
}

static struct json_object *add_entry(struct json_object *array)
{
	struct json_object *entry = json_object_new_object();

	json_object_array_add(array, entry);
	return entry;
}

static struct json_object *setup_calls(const struct process *process)
{
	struct json_object *array = json_object_new_array();

	g_array_sort(process->calls, slowest_first);
	for (guint i = 0; i < process->calls->len; i++) {
		const struct call_times *times =
			&g_array_index(process->calls, struct call_times, i);
		struct json_object *entry = add_entry(array);

		put_text(entry, "event", times->type->full_name);
		put_count(entry, "count", times->count);
		put_count(entry, "total_ns", times->total_ns);
		put_count(entry, "max_ns", times->max_ns);
	}
	return array;
}

double setup_time(const struct process *process)
{
	double sum = 0;

	for (guint i = 0; i < process->calls->len; i++)
		sum += (double)g_array_index(process->calls, struct call_times, i).total_ns;
	return sum;
}

static struct json_object *failures(const struct process *process)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < process->failures->len; i++) {
		const struct failed_calls *failed =
			&g_array_index(process->failures, struct failed_calls, i);
		int64_t error = field_number(failed->events->pdata[0], failed->type->error);
		g_autofree char *name =
			error > 0 ? label_or_number(failed->type->id, NUMBER_FIELD(error), error) :
				    NULL;
		struct json_object *entry = add_entry(array);

		put_text(entry, "event", failed->type->full_name);
		put_count(entry, "count", failed->count);
		put_text(entry, "first_errno", name);
	}
	return array;
}

static struct json_object *mads(const struct process *process)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < process->mads->len; i++) {
		const struct mad_figures *mad =
			&g_array_index(process->mads, struct mad_figures, i);
		g_autofree char *class =
			label_or_number(EV_UMAD(send), NUMBER_FIELD(mgmt_class), mad->mgmt_class);
		g_autofree char *attribute =
			label_or_number(EV_UMAD(send), NUMBER_FIELD(attribute), mad->attribute);
		struct json_object *entry = add_entry(array);
		bool all = mad->source->recorded[EV_UMAD(send)];

		put_text(entry, "class", class);
		put_text(entry, "attribute", attribute);
		put_count(entry, "sent", all ? (int64_t)mad->sent : RDMA_ABSENT);
		put_count(entry, "received",
			  all || mad->received ? (int64_t)mad->received : RDMA_ABSENT);
		put_count(entry, "unanswered", mad->unanswered);
		put_count(entry, "bad_status",
			  all || mad->received ? (int64_t)mad->bad_status : RDMA_ABSENT);
		put(entry, "round_trip", latency_figures(&mad->round_trip));
	}
	return array;
}

static void add_never_freed(struct json_object *array, const GPtrArray *objects,
			    enum object_kind kind)
{
	struct json_object *ids = json_object_new_array(), *entry;
	int64_t count = 0;
	uint64_t bytes = 0;

	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];

		if (object->kind != kind || !object->made || object->freed)
			continue;
		if (count++ < EXAMPLES)
			json_object_array_add(ids, hex_json(object->id));
		bytes += MAX(NUMBER(object->made, length), 0);
	}
	if (!count) {
		json_object_put(ids);
		return;
	}
	entry = add_entry(array);
	put_text(entry, "kind", object_classes[kind].key);
	put_count(entry, "count", count);
	put_count(entry, "bytes", kind == OBJECT_MR ? (int64_t)bytes : RDMA_ABSENT);
	put(entry, "ids", ids);
}

/* null where the freeing might have been missed. */
static struct json_object *never_freed(const GPtrArray *objects)
{
	struct json_object *array;

	for (guint i = 0; i < objects->len; i++)
		if (!source_has_all(AS(object, objects->pdata[i])->source, EV(destroy_qp)))
			return NULL;
	array = json_object_new_array();
	for (int kind = 0; kind < OBJECT_KINDS; kind++)
		add_never_freed(array, objects, kind);
	return array;
}

struct json_object *process_figures(const struct process *process, const GPtrArray *objects)
{
	struct json_object *object = json_object_new_object();
	const struct noted_process *noted = process->noted;

	put_process(object, process);
	put_text(object, "name", *process->name || !noted ? process->name : noted->name);
	put_text(object, "job", process->job ? process->job->name : NULL);
	put(object, "running",
	    noted && noted->running >= 0 ? json_object_new_boolean(noted->running > 0) : NULL);
	put(object, "setup_calls", setup_calls(process));
	put(object, "failures", failures(process));
	put(object, "never_freed", never_freed(objects));
	put(object, "mads", mads(process));
	return object;
}

static struct json_object *counter_changes(const struct noted_port *port)
{
	struct json_object *changes;

	if (!port->end)
		return NULL;
	changes = json_object_new_object();
	json_object_object_foreach(port->end, name, value) {
		struct json_object *before = json_object_object_get(port->start, name);
		g_autofree char *valid = g_utf8_make_valid(name, -1);

		if (before && value)
			put(changes, valid,
			    json_object_new_int64(json_object_get_uint64(value) -
						  json_object_get_uint64(before)));
	}
	return changes;
}

struct json_object *port_figures(const struct trace_totals *totals)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < totals->notes->len; i++) {
		const struct notes *notes = totals->notes->pdata[i];

		for (guint j = 0; j < notes->ports->len; j++) {
			const struct noted_port *port = notes->ports->pdata[j];
			struct json_object *entry = add_entry(array);

			put_text(entry, "host", notes->host);
			put_text(entry, "device", port->device);
			put_count(entry, "port", port->port);
			put(entry, "counters", counter_changes(port));
		}
	}
	return array;
}

struct json_object *clock_figures(const struct model *model)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < model->offsets->len; i++) {
		const struct offset_bound *there = model->offsets->pdata[i],
					  *back = offset_bound(model, there->to, there->from);
		struct json_object *entry;

		if (back && there->from->index > there->to->index)
			continue;
		entry = add_entry(array);
		put_text(entry, "host", there->to->name);
		put_text(entry, "reference", there->from->name);
		put(entry, "min_ahead_ns",
		    back ? json_object_new_int64(offset_range(there, back).least) : NULL);
		put(entry, "max_ahead_ns",
		    json_object_new_int64(back ? offset_range(there, back).most : there->at_most));
	}
	return array;
}
