// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The libbabeltrace2 graph: a CTF source for each trace, and one sink that merges them. */
#include <sys/resource.h>

#include "merge.h"
#include "notes.h"

static struct stream *stream_at(struct merge *merge, guint index)
{
	return &g_array_index(merge->streams, struct stream, index);
}

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *sink, bt_self_component_sink_configuration *configuration,
		const bt_value *parameters, void *data)
{
	struct merge *merge = data;

	bt_self_component_set_data(bt_self_component_sink_as_self_component(sink), merge);
	for (guint i = 0; i < merge->streams->len; i++) {
		g_autofree char *name = g_strdup_printf("%u", i);

		if (bt_self_component_sink_add_input_port(sink, name, NULL, NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *sink)
{
	struct merge *merge =
		bt_self_component_get_data(bt_self_component_sink_as_self_component(sink));
	guint made;

	for (made = 0; made < merge->streams->len; made++)
		if (bt_message_iterator_create_from_sink_component(
			    sink, bt_self_component_sink_borrow_input_port_by_index(sink, made),
			    &stream_at(merge, made)->iterator))
			break;
	if (made < merge->streams->len)
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	merge_streams(merge);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static bool add_source(struct merge *merge, bt_graph *graph, const bt_component_class_source *class,
		       struct ctf_trace *trace)
{
	bt_value *parameters = bt_value_map_create(), *inputs;
	const bt_component_source *source;
	bool failed =
		!parameters || bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);

	for (guint i = 0; !failed && i < trace->folders->len; i++)
		failed = bt_value_array_append_string_element(inputs, trace->folders->pdata[i]);
	failed = failed || bt_graph_add_source_component(graph, class, trace->path, parameters,
							 BT_LOGGING_LEVEL_NONE, &source);
	bt_value_put_ref(parameters);
	for (uint64_t i = 0; !failed && i < bt_component_source_get_output_port_count(source);
	     i++) {
		struct stream stream = {
			.trace = trace,
			.port = bt_component_source_borrow_output_port_by_index_const(source, i),
		};

		g_array_append_val(merge->streams, stream);
	}
	return !failed;
}

/* A trace that cannot be opened spoils the graph, so start again without it. */
static bt_graph *graph_of_sources(struct merge *merge, const bt_component_class_source *class,
				  GPtrArray *traces)
{
	bt_graph *graph = bt_graph_create(0);

	g_array_set_size(merge->streams, 0);
	for (guint i = 0; graph && i < traces->len; i++) {
		struct ctf_trace *trace = traces->pdata[i];
		g_autofree char *reason = NULL;

		if (add_source(merge, graph, class, trace))
			continue;
		reason = take_library_error();
		g_ptr_array_add(merge->totals->warnings,
				g_strdup_printf("%s is truncated or damaged, and was left out (%s)",
						trace->path, reason));
		bt_graph_put_ref(graph);
		g_ptr_array_remove_index(traces, i);
		return graph_of_sources(merge, class, traces);
	}
	return graph;
}

static bool run_graph(struct merge *merge, bt_graph *graph)
{
	bt_component_class_sink *class = bt_component_class_sink_create("merge", sink_consume);
	const bt_component_sink *sink;
	bool failed = !class ||
		      bt_component_class_sink_set_initialize_method(class, sink_initialize) ||
		      bt_graph_add_sink_component_with_initialize_method_data(
			      graph, class, "merge", NULL, merge, BT_LOGGING_LEVEL_NONE, &sink);

	for (guint i = 0; !failed && i < merge->streams->len; i++)
		failed = bt_graph_connect_ports(
			graph, stream_at(merge, i)->port,
			bt_component_sink_borrow_input_port_by_index_const(sink, i), NULL);
	failed = failed || bt_graph_run(graph);
	bt_component_class_sink_put_ref(class);
	return !failed;
}

static void describe_sources(struct merge *merge, GPtrArray *traces)
{
	uint64_t packets = 0;

	for (guint i = 0; i < traces->len; i++) {
		struct ctf_trace *trace = traces->pdata[i];
		bool lacks_start = ctf_trace_lacks_start(trace, false);

		trace->source = g_new0(struct source, 1);
		trace->source->lacks_setup = trace->damaged || lacks_start;
		trace->source->incomplete = trace->damaged;
		g_ptr_array_add(merge->totals->sources, trace->source);
		packets += trace->packets;
		if (!lacks_start && !ctf_trace_lacks_start(trace, true))
			continue;
		trace->source->incomplete = true;
		g_ptr_array_add(merge->totals->warnings,
				g_strdup_printf("%s holds only the last part of its recording",
						trace->path));
	}
	progress_begin(&merge->progress, packets);
}

static void read_set(struct merge *merge, GPtrArray *traces)
{
	const bt_component_class_source *class = NULL;
	const bt_plugin *plugin = NULL;
	bt_graph *graph;

	if (!bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin))
		class = bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
	if (!class) {
		g_set_error(&merge->error, READ_ERROR, READ_ERROR_FAILED,
			    "libbabeltrace2 lacks its ctf plugin: install babeltrace2");
		bt_plugin_put_ref(plugin);
		return;
	}

	graph = graph_of_sources(merge, class, traces);
	describe_sources(merge, traces);
	if (!graph || (merge->streams->len && !run_graph(merge, graph))) {
		g_autofree char *reason = take_library_error();

		g_set_error(&merge->error, READ_ERROR, READ_ERROR_FAILED,
			    "cannot read the traces: %s", reason);
	}
	progress_end(&merge->progress);
	g_hash_table_remove_all(merge->decoders);
	for (guint i = 0; i < merge->streams->len; i++)
		bt_message_iterator_put_ref(stream_at(merge, i)->iterator);
	bt_graph_put_ref(graph);
	bt_plugin_put_ref(plugin);
}

/* Every CPU of every host has a file, and all are open at once. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static void put_class(void *class)
{
	bt_stream_class_put_ref(class);
}

static void put_notes(void *notes)
{
	json_object_put(notes);
}

bool read_traces(char *const *paths, const struct trace_consumer *consumer,
		 struct trace_totals *totals, GError **error)
{
	g_autoptr(GArray) streams = g_array_new(false, true, sizeof(struct stream));
	g_autoptr(GHashTable) clocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) decoders =
		g_hash_table_new_full(NULL, NULL, put_class, (GDestroyNotify)decoder_free);
	struct merge merge = {
		.streams = streams,
		.consumer = consumer,
		.totals = totals,
		.decoders = decoders,
		.clocks = clocks,
	};
	struct trace_set set;

	*totals = (struct trace_totals){
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.notes = g_ptr_array_new_with_free_func(put_notes),
		.hosts = g_ptr_array_new_with_free_func(g_free),
		.sources = g_ptr_array_new_with_free_func(g_free),
	};
	allow_many_files();
	if (trace_set_find(&set, paths, totals, &merge.error))
		read_set(&merge, set.traces);
	trace_set_clear(&set);
	if (merge.error)
		g_propagate_error(error, merge.error);
	return !merge.error;
}

void trace_totals_clear(struct trace_totals *totals)
{
	g_clear_pointer(&totals->warnings, g_ptr_array_unref);
	g_clear_pointer(&totals->notes, g_ptr_array_unref);
	g_clear_pointer(&totals->hosts, g_ptr_array_unref);
	g_clear_pointer(&totals->sources, g_ptr_array_unref);
}
