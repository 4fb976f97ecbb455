// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "cut.h"
#include "command.h"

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
	if (rest == text || *rest || !(seconds >= 0 && seconds <= MOST_SECONDS))
		return REFUSE("%s takes seconds from the first event, not \"%s\"", option, text);
	*ns = (int64_t)(seconds * SECOND);
	return true;
}

static bool read_times(struct cut *cut, const char *begin, const char *end)
{
	cut->begin = 0;
	cut->end = INT64_MAX;
	if (!read_seconds("--begin", begin, &cut->begin) || !read_seconds("--end", end, &cut->end))
		return false;
	return cut->begin <= cut->end || REFUSE("--begin is after --end");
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

bool cut_parse(struct cut *cut, const char *ranks, const char *begin, const char *end)
{
	if (!read_times(cut, begin, end))
		return false;
	if (!ranks)
		return true;
	cut->ranks = g_array_new(false, false, sizeof(struct range));
	return read_ranges(ranks, cut->ranks) ||
	       REFUSE("--rank takes ranks such as 3 or 0-7,12, not \"%s\"", ranks);
}

void cut_clear(struct cut *cut)
{
	g_clear_pointer(&cut->ranks, g_array_unref);
}

bool cut_has(const struct cut *cut, const struct process *process)
{
	for (guint i = 0; cut->ranks && process->job && i < cut->ranks->len; i++) {
		struct range range = g_array_index(cut->ranks, struct range, i);

		if ((guint64)process->rank >= range.first && (guint64)process->rank <= range.last)
			return true;
	}
	return !cut->ranks;
}
