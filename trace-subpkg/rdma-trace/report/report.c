// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace report. Entries are made and printed one at a time, since there may be very many. */
#include <inttypes.h>

#include "command.h"
#include "figures.h"
#include "message.h"
#include "model/load.h"

static gboolean as_json, full;
static char *rank_text, *baseline;
static int64_t only_rank = RDMA_ABSENT;

struct report {
	const struct model *model;
	const struct trace_totals *totals;
	/* For each process, a GPtrArray of its objects. */
	GPtrArray *owned;
	/* No entry of the JSON array that is open has been printed. */
	bool first;
};

enum part {
	PROCESSES = 1,
	QPS = 2,
	SHARED_QUEUES = 4
};

static void emit(struct report *report, struct json_object *entry,
		 void (*print)(struct json_object *))
{
	if (as_json)
		printf("%s\n    %s", report->first ? "" : ",",
		       json_object_to_json_string_ext(entry,
						      JSON_STYLE & ~JSON_C_TO_STRING_PRETTY));
	else
		print(entry);
	report->first = false;
	json_object_put(entry);
}

static void emit_parts(struct report *report, unsigned int parts)
{
	for (guint i = 0; i < report->model->processes->len; i++) {
		const struct process *process = report->model->processes->pdata[i];
		const GPtrArray *objects = report->owned->pdata[i];

		if (only_rank != RDMA_ABSENT && process->rank != only_rank)
			continue;
		/* A stand-in whose objects all found their owner. */
		if (process->pid == RDMA_ABSENT && !objects->len && !process->calls->len &&
		    !process->failures->len)
			continue;
		if (parts & PROCESSES)
			emit(report, process_figures(process, objects), print_process);
		for (guint j = 0; j < objects->len; j++) {
			const struct object *object = objects->pdata[j];

			if (parts & QPS && object->kind == OBJECT_QP)
				emit(report, qp_figures(AS(qp, object)), print_qp);
			if (parts & SHARED_QUEUES &&
			    (object->kind == OBJECT_SRQ || object->kind == OBJECT_WQ))
				emit(report, shared_queue_figures(AS(shared_queue, object)),
				     print_shared_queue);
		}
	}
}

static void print_array(struct report *report, const char *key, enum part part)
{
	printf("  \"%s\": [", key);
	report->first = true;
	emit_parts(report, part);
	printf("%s]%s\n", report->first ? "" : "\n  ", part == SHARED_QUEUES ? "" : ",");
}

static void print_document(struct report *report, struct json_object *ports)
{
	struct json_object *head = json_object_new_object();

	add_losses(head, report->totals);
	put(head, "ports", json_object_get(ports));
	put(head, "clocks", clock_figures(report->model));
	puts("{");
	json_object_object_foreach(head, key, value)
		printf("  \"%s\": %s,\n", key,
		       json_object_to_json_string_ext(value,
						      JSON_STYLE & ~JSON_C_TO_STRING_PRETTY));
	json_object_put(head);
	print_array(report, "processes", PROCESSES);
	print_array(report, "queue_pairs", QPS);
	print_array(report, "shared_queues", SHARED_QUEUES);
	puts("}");
}

void print_report(const struct model *model, const struct trace_totals *totals)
{
	g_autoptr(GPtrArray) owned =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GPtrArray) objects = model_objects(model);
	struct report report = { .model = model, .totals = totals, .owned = owned };
	struct json_object *ports = port_figures(totals);

	for (guint i = 0; i < model->processes->len; i++)
		g_ptr_array_add(owned, g_ptr_array_new());
	for (guint i = 0; i < objects->len; i++)
		g_ptr_array_add(owned->pdata[AS(object, objects->pdata[i])->process->index],
				objects->pdata[i]);

	if (as_json) {
		print_document(&report, ports);
	} else {
		print_losses(totals, G_MAXUINT);
		print_line("%" PRIu64 " events, %s", totals->events, totals_verdict(totals));
		emit_parts(&report, PROCESSES | QPS | SHARED_QUEUES);
		print_ports(ports);
	}
	json_object_put(ports);
}

static bool has_rank(const struct model *model)
{
	for (guint i = 0; i < model->processes->len; i++)
		if (AS(process, model->processes->pdata[i])->rank == only_rank)
			return true;
	complain("no traced process has rank %" PRId64, only_rank);
	advise("Leave out --rank to see those that there are.");
	return false;
}

static bool wants_summary(const struct model *model)
{
	if (as_json || full || rank_text)
		return false;
	for (guint i = 0; i < model->jobs->len; i++)
		if (AS(job, model->jobs->pdata[i])->processes->len > 1)
			return true;
	return false;
}

static bool compare(const struct model *model, const struct trace_totals *totals)
{
	struct json_object *document, *its_losses;
	struct trace_totals its_totals = {};
	struct model *other = model_new();
	bool loaded = load_traces((char *[]){ baseline, NULL }, other, &its_totals, NULL);

	if (loaded && as_json) {
		add_losses(document = json_object_new_object(), totals);
		add_losses(its_losses = json_object_new_object(), &its_totals);
		put(document, "baseline", its_losses);
		print_changes(other, model, document);
	} else if (loaded) {
		print_losses(&its_totals, JOB_WARNINGS);
		print_line("The baseline: %" PRIu64 " events, %s", its_totals.events,
			   totals_verdict(&its_totals));
		print_losses(totals, JOB_WARNINGS);
		print_line("Now: %" PRIu64 " events, %s", totals->events, totals_verdict(totals));
		putchar('\n');
		print_changes(other, model, NULL);
	}
	model_free(other);
	trace_totals_clear(&its_totals);
	return loaded;
}

static int report(char **paths)
{
	struct trace_totals totals = {};
	struct model *model;
	bool loaded;

	if (rank_text && !g_ascii_string_to_signed(rank_text, 10, 0, G_MAXINT, &only_rank, NULL))
		return usage_error("--rank takes a rank's number, not \"%s\"", rank_text);
	if (baseline && (rank_text || full))
		return usage_error(
			"--baseline compares whole runs, so it takes no --rank or --full");
	model = model_new();
	loaded = load_traces(paths, model, &totals, NULL) && (!rank_text || has_rank(model));
	if (loaded && baseline)
		loaded = compare(model, &totals);
	else if (loaded && wants_summary(model))
		print_jobs(model, &totals);
	else if (loaded)
		print_report(model, &totals);
	model_free(model);
	trace_totals_clear(&totals);
	return loaded ? 0 : EXIT_TROUBLE;
}

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
	{ "full", 0, 0, G_OPTION_ARG_NONE, &full, "Show each process of a job, not its summary",
	  NULL },
	{ "rank", 0, 0, G_OPTION_ARG_FILENAME, &rank_text, "Show this rank alone, in full", "N" },
	{ "baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline, "Show what differs from that run",
	  "DIR" },
	{},
};

COMMAND(report, .operands = "DIR...", .summary = "show what each process and QP did, and how fast",
	.options = options, .run = report);
