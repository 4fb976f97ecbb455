// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cut.h"
#include "command.h"
#include "message.h"
#include "model/load.h"
#include "model/tables.h"

#define MOST_SECONDS 1e9

struct range {
	guint64 first, last;
};

static bool read_seconds(const char *option, const char *text, int64_t *ns)
{
	double seconds;
	char *rest;

	if (!text)
		return true;
	seconds = g_ascii_strtod(text, &rest);
	if (rest == text || *rest || !(seconds >= 0 && seconds <= MOST_SECONDS)) {
		usage_error("%s takes seconds from the first event, not \"%s\"", option, text);
		return false;
	}
	*ns = (int64_t)(seconds * SECOND);
	return true;
}

bool cut_times(struct cut *cut, const char *begin, const char *end)
{
	cut->begin = 0;
	cut->end = INT64_MAX;
	if (!read_seconds("--begin", begin, &cut->begin) || !read_seconds("--end", end, &cut->end))
		return false;
	if (cut->begin > cut->end)
		usage_error("--begin is after --end");
	return cut->begin <= cut->end;
}

static bool read_ranges(const char *text, GArray *ranges)
{
	g_auto(GStrv) words = g_strsplit(text, ",", 0);

	for (char **word = words; *word; word++) {
		g_auto(GStrv) ends = g_strsplit(g_strstrip(*word), "-", 2);
		struct range range;

		if (!ends[0] ||
		    !g_ascii_string_to_unsigned(ends[0], 10, 0, G_MAXINT, &range.first, NULL) ||
		    !g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, range.first, G_MAXINT,
						&range.last, NULL))
			return false;
		g_array_append_val(ranges, range);
	}
	return ranges->len;
}

static bool is_among(const GArray *ranges, const struct process *process)
{
	for (guint i = 0; process->job && i < ranges->len; i++) {
		struct range range = g_array_index(ranges, struct range, i);

		if ((guint64)process->rank >= range.first && (guint64)process->rank <= range.last)
			return true;
	}
	return false;
}

bool cut_ranks(struct cut *cut, const char *ranks, char **paths)
{
	g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct range));
	struct trace_totals totals = {};
	struct model *model;
	bool loaded;

	if (!ranks)
		return true;
	if (!read_ranges(ranks, ranges)) {
		usage_error("--rank takes ranks such as 3 or 0-7,12, not \"%s\"", ranks);
		return false;
	}
	model = model_new();
	cut->processes = pair_table_new(NULL);
	loaded = load_traces(paths, model, &totals, NULL);
	for (guint i = 0; loaded && i < model->processes->len; i++) {
		const struct process *process = model->processes->pdata[i];

		if (is_among(ranges, process))
			pair_insert(cut->processes, process->host->index, process->pid, cut);
	}
	if (loaded && !g_hash_table_size(cut->processes))
		complain("no traced process has rank %s", ranks);
	model_free(model);
	trace_totals_clear(&totals);
	return g_hash_table_size(cut->processes);
}

void cut_clear(struct cut *cut)
{
	g_clear_pointer(&cut->processes, g_hash_table_unref);
}

bool cut_has(const struct cut *cut, const struct process *process)
{
	return !cut->processes || pair_lookup(cut->processes, process->host->index, process->pid);
}
