// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "totals.h"

void trace_totals_init(struct trace_totals *totals)
{
	*totals = (struct trace_totals){
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.kinds_of_flaw = g_hash_table_new(g_str_hash, g_str_equal),
		.notes = g_ptr_array_new_with_free_func((GDestroyNotify)notes_free),
		.hosts = g_ptr_array_new_with_free_func(g_free),
		.sources = g_ptr_array_new_with_free_func(g_free),
		.warned = g_hash_table_new(g_str_hash, g_str_equal),
		.recordings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
}

void trace_totals_clear(struct trace_totals *totals)
{
	g_clear_pointer(&totals->kinds_of_flaw, g_hash_table_unref);
	g_clear_pointer(&totals->warned, g_hash_table_unref);
	g_clear_pointer(&totals->recordings, g_hash_table_unref);
	g_clear_pointer(&totals->warnings, g_ptr_array_unref);
	g_clear_pointer(&totals->notes, g_ptr_array_unref);
	g_clear_pointer(&totals->hosts, g_ptr_array_unref);
	g_clear_pointer(&totals->sources, g_ptr_array_unref);
}

void totals_warn(struct trace_totals *totals, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	totals->flawed = true;
	g_hash_table_add(totals->kinds_of_flaw, (char *)format);
	if (g_hash_table_contains(totals->warned, text))
		return;
	g_hash_table_add(totals->warned, text);
	g_ptr_array_add(totals->warnings, g_steal_pointer(&text));
}

bool totals_are_whole(const struct trace_totals *totals)
{
	return !totals->lost_events && !totals->lost_packets && !totals->dropped_events &&
	       !totals->flawed;
}

const char *totals_verdict(const struct trace_totals *totals)
{
	if (totals->cut_short)
		return "cut short";
	if (totals->lost_events || totals->lost_packets || totals->dropped_events)
		return "some lost";
	return totals->flawed ? "some may be missing" : "none lost";
}

void totals_add_verdict(const struct trace_totals *totals, struct json_object *object)
{
	json_object_object_add(object, "dropped_events",
			       json_object_new_uint64(totals->dropped_events));
	json_object_object_add(object, "cut_short", json_object_new_boolean(totals->cut_short));
	json_object_object_add(object, "whole", json_object_new_boolean(totals_are_whole(totals)));
}
