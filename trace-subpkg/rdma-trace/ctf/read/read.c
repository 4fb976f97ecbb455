// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The libbabeltrace2 graph: a CTF source for each turn of each folder, and one sink. */
#include "merge.h"

/* About 250,000 events. */
#define SKIM_BYTES (16 << 20)
#define PLUGIN_ROOM (32 << 20)

/* What one source reads. */
struct input {
	const char *path;
	struct ctf_folder *folder;
	/* NULL if the trace's layout is not known. */
	GPtrArray *parts;
	const bt_component_source *source;
};

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *sink, bt_self_component_sink_configuration *configuration,
		const bt_value *parameters, void *data)
{
	struct merge *merge = data;

	merge->sink = sink;
	bt_self_component_set_data(bt_self_component_sink_as_self_component(sink), merge);
	for (guint i = 0; i < g_hash_table_size(merge->ports); i++) {
		g_autofree char *name = g_strdup_printf("%u", i);

		if (bt_self_component_sink_add_input_port(sink, name, NULL, NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *sink)
{
	merge_streams(bt_self_component_get_data(bt_self_component_sink_as_self_component(sink)));
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static bool add_inputs(struct trace_set *set, struct ctf_folder *folder, GArray *inputs,
		       GError **error)
{
	bool known = folder->metadata->known_layout;

	for (guint turn = 0; turn < (known ? folder->turns->len : 1); turn++) {
		struct input input = { .path = input_for(set, folder, turn, error),
				       .folder = folder,
				       .parts = known ? folder->turns->pdata[turn] : NULL };

		if (!input.path)
			return false;
		g_array_append_val(inputs, input);
	}
	return true;
}

static bool add_source(bt_graph *graph, const bt_component_class_source *class, struct input *input)
{
	bt_value *parameters = bt_value_map_create(), *paths;
	bool failed = !parameters ||
		      bt_value_map_insert_empty_array_entry(parameters, "inputs", &paths) ||
		      bt_value_array_append_string_element(paths, input->path) ||
		      bt_graph_add_source_component(graph, class, input->path, parameters,
						    BT_LOGGING_LEVEL_NONE, &input->source);

	bt_value_put_ref(parameters);
	return !failed;
}

/* A source that cannot be made spoils the graph. This then leaves its input out, and fails. */
static bool add_sources(struct merge *merge, bt_graph *graph,
			const bt_component_class_source *class, GArray *inputs)
{
	for (guint i = 0; i < inputs->len; i++) {
		struct input *input = &g_array_index(inputs, struct input, i);
		g_autofree char *reason = NULL;

		if (add_source(graph, class, input))
			continue;
		reason = take_library_error();
		totals_warn(merge->totals, "%s is truncated or damaged, and was left out (%s)",
			    input->folder->path, reason);
		source_lacks(input->folder->trace->source, false);
		g_array_remove_index(inputs, i);
		return false;
	}
	return true;
}

/* A port is named "TRACE | CLASS | INSTANCE", or without the class if there is only one. */
static struct part *part_at_port(const struct input *input, const bt_port_output *port)
{
	g_auto(GStrv) words =
		g_strsplit(bt_port_get_name(bt_port_output_as_port_const(port)), " | ", 0);
	guint count = g_strv_length(words);

	for (guint i = 0; count >= 2 && i < input->parts->len; i++) {
		struct part *part = input->parts->pdata[i];
		const struct packet *first = &part_file(part, 0)->first;

		if (first->stream_instance == g_ascii_strtoull(words[count - 1], NULL, 10) &&
		    (count == 2 ||
		     first->stream_class == g_ascii_strtoull(words[count - 2], NULL, 10)))
			return part;
	}
	return NULL;
}

static void find_ports(struct merge *merge, struct trace_set *set, const struct input *input)
{
	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(input->source); i++) {
		const bt_port_output *port =
			bt_component_source_borrow_output_port_by_index_const(input->source, i);
		struct part *part =
			input->parts ? part_at_port(input, port) : part_new(set, input->folder);

		if (!part || part->port)
			continue;
		if (!input->parts)
			g_ptr_array_add(set->streams, part);
		part->port = port;
		merge->progress.total += part->packets;
		g_hash_table_insert(merge->ports, part,
				    GUINT_TO_POINTER(g_hash_table_size(merge->ports) + 1));
	}
	for (guint i = 0; input->parts && i < input->parts->len; i++) {
		const struct part *part = input->parts->pdata[i];

		if (part->port)
			continue;
		totals_warn(merge->totals, "%s was left out: libbabeltrace2 finds no stream in it",
			    part_file(part, 0)->path);
		source_lacks(input->folder->trace->source, false);
	}
}

static void add_streams(struct merge *merge, struct trace_set *set, GPtrArray *threads)
{
	guint room = files_per_thread(), files = 0;
	struct file_thread *thread = NULL;

	for (guint i = 0; i < set->streams->len; i++) {
		struct part *part = set->streams->pdata[i];
		struct stream stream = { .trace = part->folder->trace, .part = part };
		bool full = !stream.trace->direct && files++ && !((files - 1) % room);

		if (full && (thread = file_thread_new()))
			g_ptr_array_add(threads, thread);
		else if (full)
			totals_warn(merge->totals, "there are more streams than files may be open: "
						   "raise `ulimit -n`");
		stream.thread = stream.trace->direct ? NULL : thread;
		for (const struct part *each = part; stream.trace->direct && each;
		     each = each->next)
			merge->progress.total += each->packets;
		stream.only_requests =
			part->packets && holds_only_requests(part_file(part, 0)->name);
		stream.only_marks =
			part->packets && g_str_has_suffix(part_file(part, 0)->name, MARKS_SUFFIX);
		g_array_append_val(merge->streams, stream);
	}
}

static bool run_graph(struct merge *merge, bt_graph *graph, GPtrArray *parts)
{
	bt_component_class_sink *class = bt_component_class_sink_create("merge", sink_consume);
	const bt_component_sink *sink;
	bool failed = !class ||
		      bt_component_class_sink_set_initialize_method(class, sink_initialize) ||
		      bt_graph_add_sink_component_with_initialize_method_data(
			      graph, class, "merge", NULL, merge, BT_LOGGING_LEVEL_NONE, &sink);

	for (guint i = 0; !failed && i < parts->len; i++) {
		const struct part *part = parts->pdata[i];
		guint port = GPOINTER_TO_UINT(g_hash_table_lookup(merge->ports, part));

		failed = port &&
			 bt_graph_connect_ports(
				 graph, part->port,
				 bt_component_sink_borrow_input_port_by_index_const(sink, port - 1),
				 NULL);
	}
	failed = failed || bt_graph_run(graph);
	bt_component_class_sink_put_ref(class);
	return !failed;
}

static void read_inputs(struct merge *merge, struct trace_set *set,
			const bt_component_class_source *class, GArray *inputs)
{
	g_autoptr(GPtrArray) threads =
		g_ptr_array_new_with_free_func((GDestroyNotify)file_thread_free);
	bt_graph *graph;

	while ((graph = bt_graph_create(0)) && !add_sources(merge, graph, class, inputs))
		bt_graph_put_ref(graph);
	for (guint i = 0; graph && i < inputs->len; i++)
		find_ports(merge, set, &g_array_index(inputs, struct input, i));
	add_streams(merge, set, threads);

	progress_begin(&merge->progress, merge->progress.total);
	if (graph && !g_hash_table_size(merge->ports)) {
		merge_streams(merge);
	} else if (!graph || !run_graph(merge, graph, set->parts)) {
		g_autofree char *reason = take_library_error();

		g_set_error(&merge->error, READ_ERROR, READ_ERROR_FAILED,
			    "cannot read the traces: %s", reason);
	}
	progress_end(&merge->progress);
	g_hash_table_remove_all(merge->decoders);
	bt_graph_put_ref(graph);
}

static void read_set(struct merge *merge, struct trace_set *set)
{
	g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(struct input));
	const bt_component_class_source *class = NULL;
	const bt_plugin *plugin = NULL;

	for (guint i = 0; i < set->traces->len; i++) {
		const struct ctf_trace *trace = set->traces->pdata[i];

		for (guint j = 0; !trace->direct && j < trace->folders->len; j++)
			if (!add_inputs(set, trace->folders->pdata[j], inputs, &merge->error))
				return;
	}
	if (inputs->len &&
	    !bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin))
		class = bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
	/* A plugin that does not fit looks like none. If memory is that short, this ends the reader. */
	if (!class && inputs->len)
		g_free(g_try_malloc(PLUGIN_ROOM));
	if (class || !inputs->len)
		read_inputs(merge, set, class, inputs);
	else
		g_set_error(&merge->error, READ_ERROR, READ_ERROR_FAILED,
			    "libbabeltrace2 lacks its ctf plugin: install babeltrace2");
	bt_plugin_put_ref(plugin);
}

static void put_class(void *class)
{
	bt_stream_class_put_ref(class);
}

static uint64_t stream_size(const struct part *part)
{
	uint64_t size = 0;

	for (; part; part = part->next)
		for (guint i = 0; i < part->files->len; i++)
			size += part_file(part, i)->size;
	return size;
}

static void pass_over_bulk(struct trace_set *set)
{
	uint64_t left = set->totals->bytes;

	set->totals->skimmed = left > SKIM_BYTES;
	for (guint i = set->streams->len; set->totals->skimmed && i--;) {
		const struct part *part = set->streams->pdata[i];

		if (!holds_only_requests(part_file(part, 0)->name))
			continue;
		left -= stream_size(part);
		g_ptr_array_remove_index(set->streams, i);
	}
	if (left <= SKIM_BYTES)
		return;
	g_ptr_array_set_size(set->streams, 0);
	for (guint i = 0; i < set->recordings->len; i++)
		recording_lacks(set->recordings->pdata[i], false);
}

static bool read_or_skim(char *const *paths, const struct trace_consumer *consumer, bool skim,
			 struct trace_totals *totals, GError **error)
{
	g_autoptr(GArray) streams = g_array_new(false, true, sizeof(struct stream));
	g_autoptr(GHashTable) ports = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) clocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) decoders =
		g_hash_table_new_full(NULL, NULL, put_class, (GDestroyNotify)decoder_free);
	struct merge merge = {
		.streams = streams,
		.ports = ports,
		.consumer = consumer,
		.totals = totals,
		.decoders = decoders,
		.clocks = clocks,
	};
	struct trace_set set;

	trace_totals_init(totals);
	if (trace_set_find(&set, paths, totals, &merge.error)) {
		for (guint i = 0; i < set.recordings->len; i++)
			recording_mark(set.recordings->pdata[i]);
		if (skim)
			pass_over_bulk(&set);
		read_set(&merge, &set);
	}
	for (guint i = 0; i < set.recordings->len; i++)
		recording_finish(set.recordings->pdata[i], totals);
	trace_set_clear(&set);
	if (merge.error)
		g_propagate_error(error, merge.error);
	return !merge.error;
}

bool read_traces(char *const *paths, const struct trace_consumer *consumer,
		 struct trace_totals *totals, GError **error)
{
	return read_or_skim(paths, consumer, false, totals, error);
}

bool skim_traces(char *const *paths, struct trace_totals *totals, GError **error)
{
	return read_or_skim(paths, NULL, true, totals, error);
}
