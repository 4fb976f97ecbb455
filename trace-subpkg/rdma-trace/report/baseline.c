// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* report --baseline: what differs between two runs. */
#include <math.h>
#include <string.h>

#include "figures.h"
#include "model/fabric.h"
#include "model/settings.h"

#define ROW "  %-22s %12s %12s  %s"
/* Two runs of one job differ by less. */
#define LEAST_CHANGE 1.1

enum figure {
	DURATION,
	THROUGHPUT,
	LATENCY,
	SLOWEST_SEND,
	RETRIES,
	PORT_ERRORS,
	FAILED,
	MESSAGE_SIZE,
	SENDS,
	SENT,
	SETUP,
	QPS,
	PROCESSES,
	FIGURES
};

static struct cell rate_cell(double bytes)
{
	struct cell cell = size_cell(bytes);

	g_strlcat(cell.text, "/s", sizeof(cell.text));
	return cell;
}

static const struct {
	const char *key, *title;
	struct cell (*cell)(double value);
	/* A smaller difference is no change. It also keeps a ratio to 0 finite. */
	double notable;
} figures[FIGURES] = {
	[DURATION] = { "duration_ns", "duration", duration_cell, 10 * MILLISECOND },
	[THROUGHPUT] = { "bytes_per_second", "throughput", rate_cell, 1024 },
	[LATENCY] = { "latency_ns", "typical send latency", duration_cell, 100 },
	[SLOWEST_SEND] = { "max_latency_ns", "slowest send", duration_cell, 10 * MILLISECOND },
	[RETRIES] = { "retries", "retries", count_cell, 2 },
	[PORT_ERRORS] = { "port_errors", "port errors", count_cell, 1 },
	[FAILED] = { "failed_requests", "failed requests", count_cell, 1 },
	[MESSAGE_SIZE] = { "mean_send_bytes", "mean size of a send", size_cell, 1 },
	[SENDS] = { "sends", "sends", count_cell, 1 },
	[SENT] = { "bytes", "bytes posted", size_cell, 1 },
	[SETUP] = { "setup_ns", "set-up calls", duration_cell, 10 * MILLISECOND },
	[QPS] = { "queue_pairs", "QPs", count_cell, 1 },
	[PROCESSES] = { "processes", "processes", count_cell, 1 },
};

struct change {
	enum figure figure;
	double before, after, size;
};

struct median {
	double value, weight;
};

static int by_median(const void *left, const void *right)
{
	const struct median *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

/* The median of the QPs' medians, each weighed by its sends. */
static double typical_latency(const struct model *model)
{
	g_autoptr(GArray) medians = g_array_new(false, false, sizeof(struct median));
	double left = 0;

	for (guint i = 0; i < model->qps->len; i++) {
		const struct latency *latency = &AS(qp, model->qps->pdata[i])->queue[SEND].latency;

		if (!latency->count)
			continue;
		g_array_append_vals(medians,
				    &(struct median){ (double)latency_percentile(latency, 500),
						      (double)latency->count },
				    1);
		left += (double)latency->count / 2;
	}
	g_array_sort(medians, by_median);
	for (guint i = 0; i < medians->len; i++) {
		left -= g_array_index(medians, struct median, i).weight;
		if (left <= 0)
			return g_array_index(medians, struct median, i).value;
	}
	return NAN;
}

/* A sum stays NAN until one of its parts is known. */
static void add(double *sum, double part)
{
	if (part >= 0)
		*sum = (isnan(*sum) ? 0 : *sum) + part;
}

/* What was not recorded is NAN. */
static void measure(const struct model *model, double of[FIGURES])
{
	double sending = 0;

	for (enum figure figure = 0; figure < FIGURES; figure++)
		of[figure] = NAN;
	for (guint i = 0; i < model->processes->len; i++) {
		const struct process *process = model->processes->pdata[i];

		add(&of[PROCESSES], process->pid != RDMA_ABSENT);
		if (process->dump)
			continue;
		of[DURATION] =
			fmax(of[DURATION], (double)(process->last_seen - process->first_seen));
		of[SETUP] = fmax(of[SETUP], setup_time(process));
		if (process->first_send)
			sending =
				MAX(sending, (double)(process->last_traffic - process->first_send));
	}
	for (guint i = 0; i < model->qps->len; i++) {
		const struct qp *qp = model->qps->pdata[i];
		const struct queue *sends = &qp->queue[SEND];

		add(&of[QPS], 1);
		if (qp->object.source->recorded[EV(completion_failed)])
			add(&of[FAILED], failed_requests(qp));
		if (!qp->object.source->recorded[EV(post_send)])
			continue;
		add(&of[SENDS], (double)sends->posted);
		add(&of[SENT], (double)sends->posted_bytes);
		if (sends->latency.count)
			of[SLOWEST_SEND] = fmax(of[SLOWEST_SEND], (double)sends->latency.max);
	}
	for (guint i = 0; i < model->ports->len; i++) {
		add(&of[RETRIES], port_retries(model->ports->pdata[i]));
		add(&of[PORT_ERRORS], port_errors(model->ports->pdata[i]));
	}
	of[LATENCY] = typical_latency(model);
	of[THROUGHPUT] = sending > 0 ? of[SENT] * SECOND / sending : NAN;
	of[MESSAGE_SIZE] = of[SENDS] > 0 ? of[SENT] / of[SENDS] : NAN;
}

static int largest_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return (a->size < b->size) - (a->size > b->size);
}

static GArray *changed_figures(const struct model *baseline, const struct model *model)
{
	GArray *changes = g_array_new(false, false, sizeof(struct change));
	double before[FIGURES], after[FIGURES];

	measure(baseline, before);
	measure(model, after);
	for (enum figure i = 0; i < FIGURES; i++) {
		double low = MIN(before[i], after[i]), high = MAX(before[i], after[i]);
		struct change change = { i, before[i], after[i],
					 high / (low > 0 ? low : figures[i].notable / 2) };

		if (!isnan(before[i] + after[i]) && high - low >= figures[i].notable &&
		    change.size >= LEAST_CHANGE)
			g_array_append_val(changes, change);
	}
	g_array_sort(changes, largest_first);
	return changes;
}

/* Maps each setting's name to all its values, whichever ranks have them. */
static void add_settings(GTree *tree, const struct model *model, int side)
{
	g_autoptr(GPtrArray) settings = settings_of(model, model->processes);

	for (guint i = 0; i < settings->len; i++) {
		const struct setting *setting = settings->pdata[i];
		g_autoptr(GPtrArray) texts = g_ptr_array_new();
		const char **sides = g_tree_lookup(tree, setting->name);
		g_autofree char *joined = NULL;

		if (!sides)
			g_tree_insert(tree, (char *)setting->name, sides = g_new0(const char *, 2));
		for (guint j = 0; j < setting->values->len; j++)
			g_ptr_array_add(texts,
					(char *)AS(setting_value, setting->values->pdata[j])->text);
		g_ptr_array_sort(texts, by_text);
		g_ptr_array_add(texts, NULL);
		joined = g_strjoinv(" or ", (char **)texts->pdata);
		sides[side] = g_intern_string(joined);
	}
}

static bool has_variables(const struct model *model)
{
	for (guint i = 0; i < model->processes->len; i++) {
		const struct noted_process *noted = AS(process, model->processes->pdata[i])->noted;

		if (noted && noted->settings)
			return true;
	}
	return false;
}

struct settings_change {
	struct json_object *list;
	/* Both runs' variables are known, so one that a run lacks was not set there. */
	bool knows_variables;
};

static gboolean add_if_changed(void *name, void *values, void *data)
{
	const struct settings_change *all = data;
	const char *unset = all->knows_variables && strchr(name, '_') ? SETTING_NOT_SET : NULL;
	const char *before = ((const char **)values)[0] ?: unset,
		   *after = ((const char **)values)[1] ?: unset;
	struct json_object *entry;

	if (!before || !after || before == after)
		return FALSE;
	entry = json_object_new_object();
	put_text(entry, "name", name);
	put_text(entry, "baseline", before);
	put_text(entry, "now", after);
	json_object_array_add(all->list, entry);
	return FALSE;
}

static int compare_names(const void *left, const void *right, void *unused)
{
	return strcmp(left, right);
}

static struct json_object *changed_settings(const struct model *baseline, const struct model *model)
{
	g_autoptr(GTree) tree = g_tree_new_full(compare_names, NULL, NULL, g_free);
	struct settings_change all = { json_object_new_array(),
				       has_variables(baseline) && has_variables(model) };

	add_settings(tree, baseline, 0);
	add_settings(tree, model, 1);
	g_tree_foreach(tree, add_if_changed, &all);
	return all.list;
}

static void print_change(const struct change *change)
{
	struct cell (*cell)(double value) = figures[change->figure].cell;
	g_autofree char *how =
		change->before > 0 && change->after > 0 ?
			g_strdup_printf("%.3g times %s", change->size,
					change->after > change->before ? "more" : "less") :
			NULL;

	print_line(ROW, figures[change->figure].title, cell(change->before).text,
		   cell(change->after).text, how ?: "");
}

static const char *text_at(struct json_object *entry, const char *key)
{
	return json_object_get_string(json_object_object_get(entry, key));
}

void print_changes(const struct model *baseline, const struct model *model,
		   struct json_object *document)
{
	g_autoptr(GArray) changes = changed_figures(baseline, model);
	struct json_object *settings = changed_settings(baseline, model), *list;
	size_t count = json_object_array_length(settings);

	if (document) {
		put(document, "changes", list = json_object_new_array());
		put(document, "settings", settings);
		for (guint i = 0; i < changes->len; i++) {
			const struct change *change = &g_array_index(changes, struct change, i);
			struct json_object *entry = json_object_new_object();

			put_text(entry, "name", figures[change->figure].key);
			put_count(entry, "baseline", (int64_t)MIN(change->before, 0x1p62));
			put_count(entry, "now", (int64_t)MIN(change->after, 0x1p62));
			json_object_array_add(list, entry);
		}
		print_json(document);
		return;
	}
	if (changes->len)
		print_line(ROW, "largest change first", "baseline", "now", "");
	else
		print_line("No figure differs from the baseline's by a tenth or more.");
	for (guint i = 0; i < changes->len; i++)
		print_change(&g_array_index(changes, struct change, i));
	printf("\nSettings%s\n", count ? "" : ": none that both runs show has changed");
	for (size_t i = 0; i < count; i++) {
		struct json_object *entry = json_object_array_get_idx(settings, i);

		print_line("  %s was %.200s, and is %.200s", text_at(entry, "name"),
			   text_at(entry, "baseline"), text_at(entry, "now"));
	}
	json_object_put(settings);
}
