// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma-trace explain: prints the findings. */
#include <inttypes.h>
#include <string.h>

#include "command.h"
#include "explain.h"
#include "model/load.h"
#include "model/processes.h"
#include "output/output.h"
#include "progress_words.h"
#include "stack_groups.h"
#include "stack_words.h"
#include "triggers.h"
#include "words.h"

/* What a summary has room for. */
#define SHORT_FINDINGS 2
#define SHORT_GROUPS 4
#define SHORT_NOTES 2
#define MOST_GROUPS 20

static gboolean as_json;

static struct json_object *number_json(const struct field *field, int64_t value)
{
	const char *label = field_label(field, value);

	if (label)
		return json_object_new_string(label);
	if (field_is_hex(field))
		return hex_json(value);
	return field->is_signed ? json_object_new_int64(value) : json_object_new_uint64(value);
}

static struct json_object *fields_json(const struct event *event)
{
	struct json_object *object = json_object_new_object();

	for (const struct field *field = event->type->fields; field->name; field++) {
		struct json_object *value;

		if (field_is_absent(event, field) ||
		    (field->kind == FIELD_ID && !field_number(event, field)))
			continue;
		if (field->kind == FIELD_STR) {
			value = text_for_json(field_text(event, field));
		} else if (!field_is_list(field)) {
			value = number_json(field, field_number(event, field));
		} else {
			value = json_object_new_array();
			for (size_t i = 0; i < field_list_length(event, field); i++)
				json_object_array_add(
					value,
					number_json(field, field_list_entry(event, field, i)));
		}
		put(object, field->name, value);
	}
	return object;
}

/* In UTC, by the clock of the event's host. */
static char *time_text(const struct event *event, const char *format)
{
	g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(event->time / SECOND);
	g_autofree char *seconds = g_date_time_format(date, format);

	return g_strdup_printf("%s.%09" PRId64 "Z", seconds, event->time % SECOND);
}

/* That of the call that failed, or in a dump of the thread that stands for the process. */
static const struct frame *stack_to_blame(struct inquiry *q, const struct finding *finding)
{
	const struct dump *dump = finding->process ? finding->process->dump : NULL;
	const struct frame *frames[] = {
		finding->stack,
		finding->culprit && finding->culprit->type->level == RDMA_LEVEL_WARNING ?
			stack_of(q->model, finding->culprit) :
			NULL,
		stack_of(q->model, finding->symptom),
		dump && dump->lead ? dump->lead->frames : NULL,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
		if (frames[i])
			return frames[i];
	return NULL;
}

static struct json_object *finding_json(struct inquiry *q, const struct finding *finding)
{
	struct json_object *object = json_object_new_object(), *evidence = json_object_new_array();
	g_autofree char *summary = summary_of(q, finding), *fix = fix_of(q, finding);
	g_autofree char *symptom = symptom_of(finding);

	for (guint i = 0; i < finding->evidence->len; i++) {
		const struct event *event = finding->evidence->pdata[i];
		struct json_object *entry = json_object_new_object();
		g_autofree char *time = time_text(event, "%FT%T");

		put_text(entry, "event", event->type->full_name);
		put_text(entry, "time", time);
		put_process(entry, event_process(q->model, event));
		put(entry, "fields", fields_json(event));
		put(entry, "stack", stack_json(stack_of(q->model, event)));
		json_object_array_add(evidence, entry);
	}
	put_text(object, "cause", cause_names[finding->cause]);
	put_text(object, "summary", summary);
	put(object, "evidence", evidence);
	put_text(object, "fix", fix);
	put_text(object, "symptom", symptom);
	put_process(object, finding->process);
	/* A program that found no device has a host, but no process. */
	put_text(object, "host", finding->host);
	if (finding->absent_rank)
		put_count(object, "rank", finding->absent_rank - 1);
	put(object, "stack", stack_json(stack_to_blame(q, finding)));
	put_count(object, "count", (int64_t)finding->repeats + 1);
	put(object, "alike", processes_json(finding->alike));
	put(object, "affected", processes_json(finding->affected));
	return object;
}

static struct json_object *findings_json(struct inquiry *q, const GPtrArray *findings)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < findings->len; i++)
		json_object_array_add(array, finding_json(q, findings->pdata[i]));
	return array;
}

static void print_document(struct inquiry *q, const struct trace_totals *totals)
{
	static const char *const progress_words[] = {
		[PROGRESS_MOVING] = "moving", [PROGRESS_STILL] = "still"
	};
	struct json_object *document = json_object_new_object();
	g_autoptr(GPtrArray) notes = notes_in_words(q);

	add_losses(document, totals);
	put_text(document, "progress", progress_words[progress_of(q->model)]);
	put(document, "findings", findings_json(q, q->findings));
	put(document, "advice", findings_json(q, q->advice));
	put(document, "stacks", stack_groups_json(q));
	put(document, "notes", texts_json(notes));
	print_json(document);
}

/* Fields that rarely matter to a person; --json has them all. */
static bool is_clutter(const struct event *event, const char *name)
{
	static const char *const names[] = {
		"duration_ns", "dev",	     "verb",
		"pid",	       "sl",	     "src_path_bits",
		"static_rate", "flow_label", "traffic_class",
		"comp_vector", "num_sge",    "vendor_err",
		"context",     "qp",	     "qp_type",
		NULL,
	};

	return g_strv_contains(names, name) ||
	       (!strcmp(name, "iova") && NUMBER(event, iova) == NUMBER(event, addr));
}

static void print_event(struct inquiry *q, const struct event *event)
{
	const struct process *process = event_process(q->model, event);
	struct json_object *fields = fields_json(event);
	g_autofree char *time = time_text(event, "%T");
	g_autoptr(GString) line = g_string_new(time);

	if (q->several_hosts)
		g_string_append_printf(line, " %s", process->host->name);
	if (process->job)
		g_string_append_printf(line, " [%s, rank %d]",
				       pid_text(process->pid, process->instance).text,
				       process->rank);
	else if (process->pid != RDMA_ABSENT)
		g_string_append_printf(line, " [%s]",
				       pid_text(process->pid, process->instance).text);
	g_string_append_printf(line, " %s", event->type->name);
	json_object_object_foreach(fields, name, value) {
		bool list = json_object_is_type(value, json_type_array);

		if (is_clutter(event, name))
			continue;
		g_string_append_printf(line, " %s=%s", name,
				       list ? "" : json_object_get_string(value));
		for (size_t i = 0; list && i < json_object_array_length(value); i++)
			g_string_append_printf(
				line, "%s%s", i ? "," : "",
				json_object_get_string(json_object_array_get_idx(value, i)));
	}
	json_object_put(fields);
	print_line("    %s", line->str);
}

/* Host by host, since their clocks may differ. */
static int by_host_and_time(const void *left, const void *right)
{
	const struct event *a = *(const struct event *const *)left,
			   *b = *(const struct event *const *)right;

	if (!same_clock(a, b))
		return a->source->host->index < b->source->host->index ? -1 : 1;
	return (a->time > b->time) - (a->time < b->time);
}

static void print_processes(struct inquiry *q, const char *title, const GPtrArray *processes)
{
	g_autofree char *list = processes ? processes_in_words(q, processes) : NULL;

	if (list)
		print_line("  %s %s.", title, list);
}

static void print_stack(const char *title, const struct frame *frame)
{
	g_autoptr(GString) text = g_string_new(title);

	if (!frame)
		return;
	write_stack(text, frame_of_entry(frame));
	print_line("%s", text->str);
}

static void print_finding(struct inquiry *q, const struct finding *finding, bool with_evidence)
{
	g_autofree char *summary = summary_of(q, finding), *fix = fix_of(q, finding);
	g_autofree char *symptom = symptom_of(finding);
	const struct frame *stack = stack_to_blame(q, finding);

	print_line("%s%s: %s", finding->rank == RANK_ADVICE ? "Advice: " : "",
		   cause_names[finding->cause], summary);
	/* A dump's summaries have it. */
	if (finding->process && !finding->process->dump)
		print_stack(finding->stack ? "  Made at: " : "  At: ", stack);
	if (symptom)
		print_line("  Seen as: %s.", symptom);
	/* Once in each process needs no count. */
	if (finding->repeats > (finding->alike ? finding->alike->len : 0))
		print_line("  It happened %" PRIu64 " times.", finding->repeats + 1);
	print_processes(q, "Likewise in", finding->alike);
	print_processes(q, "Affected:", finding->affected);
	print_line("  Fix: %s", fix);
	if (with_evidence && finding->evidence->len)
		print_line("  Evidence:");
	for (guint i = 0; with_evidence && i < finding->evidence->len; i++) {
		const struct frame *own = stack_of(q->model, finding->evidence->pdata[i]);

		print_event(q, finding->evidence->pdata[i]);
		print_stack("      at ", own == stack ? NULL : own);
	}
}

static void print_text(struct inquiry *q, const struct trace_totals *totals, bool is_short)
{
	bool partial = !totals_are_whole(totals) || totals->warnings->len;
	g_autoptr(GPtrArray) notes = notes_in_words(q), all = g_ptr_array_new();
	bool may_hang = print_progress(q), is_dump = q->model->dumped_jobs->len;
	unsigned int shown = 0, hidden = 0;

	print_losses(totals, q->model->jobs->len ? JOB_WARNINGS : G_MAXUINT);
	if (!q->findings->len && !may_hang && !(is_dump && q->advice->len))
		print_line("No findings in %" PRIu64 " events%s.", totals->events,
			   partial ? ", but a failure may be among those that are missing" : "");
	g_ptr_array_extend(all, q->findings, NULL, NULL);
	g_ptr_array_extend(all, q->advice, NULL, NULL);
	for (guint i = 0; i < all->len; i++) {
		if (AS(finding, all->pdata[i])->is_repeat)
			continue;
		if (is_short && shown++ >= SHORT_FINDINGS) {
			hidden++;
			continue;
		}
		if (i || partial || is_dump || !q->findings->len)
			putchar('\n');
		print_finding(q, all->pdata[i], !is_short);
	}
	print_stack_groups(q, is_short ? SHORT_GROUPS : MOST_GROUPS);
	for (guint i = 0; i < notes->len; i++) {
		if (is_short && i >= SHORT_NOTES)
			hidden++;
		else
			print_line("Note: %s", (char *)notes->pdata[i]);
	}
	if (hidden)
		print_line("`rdma-trace explain` has %u more findings, advice or notes.", hidden);
}

static int print_verdict(struct model *model, const struct trace_totals *totals,
			 enum explain_style style)
{
	struct inquiry *q = inquire(model, totals->notes);
	int status = q->findings->len ? EXIT_FINDINGS : 0;

	for (guint i = 0; i < q->all->len; i++)
		g_ptr_array_sort(AS(finding, q->all->pdata[i])->evidence, by_host_and_time);
	if (style == AS_JSON)
		print_document(q, totals);
	else
		print_text(q, totals,
			   style == AS_SUMMARY && model->jobs->len && q->several_processes);
	inquiry_free(q);
	return status;
}

/* A program that finds no device has no events. */
static bool notes_have_finding(const GPtrArray *notes)
{
	struct model *empty = model_new();
	struct inquiry *q = inquire(empty, notes);
	bool any = q->findings->len;

	inquiry_free(q);
	model_free(empty);
	return any;
}

int explain_traces(char **paths, enum explain_style style)
{
	struct model *model = model_new();
	struct trace_totals totals = {};
	int status = EXIT_TROUBLE;

	if (load_traces(paths, model, &totals, notes_have_finding))
		status = print_verdict(model, &totals, style);
	model_free(model);
	trace_totals_clear(&totals);
	return status;
}

void explain_model(struct model *model, void (*show)(void *data, const struct diagnosis *),
		   void *data)
{
	struct inquiry *q = inquire(model, model->recordings);

	g_ptr_array_extend(q->findings, q->advice, NULL, NULL);
	for (guint i = 0; i < q->findings->len; i++) {
		const struct finding *finding = q->findings->pdata[i];
		g_autofree char *summary = summary_of(q, finding), *fix = fix_of(q, finding);

		if (finding->process)
			show(data, &(struct diagnosis){ cause_names[finding->cause], summary, fix,
							finding->process, finding->culprit->time });
	}
	inquiry_free(q);
}

static int explain(char **paths)
{
	return explain_traces(paths, as_json ? AS_JSON : AS_TEXT);
}

static const GOptionEntry options[] = {
	{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL },
	{},
};

COMMAND(explain, .operands = "DIR...",
	.summary = "name the root cause of a failure, and what to change", .options = options,
	.run = explain);
