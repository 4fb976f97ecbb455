// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "message.h"
#include "select.h"

#define PREFIX "rdma_core_"
/* LTTng's limit on a pattern. */
#define PATTERN_MAX 255

const char *level_name(int level)
{
	if (level == RDMA_LEVEL_WARNING)
		return "warning";
	return level == RDMA_LEVEL_INFO ? "info" : "debug";
}

int level_from_name(const char *name)
{
	static const int levels[] = { RDMA_LEVEL_WARNING, RDMA_LEVEL_INFO, RDMA_LEVEL_DEBUG };
	size_t i;

	for (i = 0; i < G_N_ELEMENTS(levels); i++)
		if (!g_ascii_strcasecmp(name, level_name(levels[i])))
			return levels[i];
	return -1;
}

bool pattern_matches(const char *pattern, const struct event_type *type)
{
	return g_pattern_match_simple(pattern, type->full_name);
}

bool any_pattern_matches(const GPtrArray *patterns, const struct event_type *type)
{
	for (guint i = 0; i < patterns->len; i++)
		if (pattern_matches(patterns->pdata[i], type))
			return true;
	return false;
}

static bool matches_any(const char *pattern, int level, bool dumped_too)
{
	int id;

	for (id = 0; id < EVENT_COUNT; id++)
		if ((dumped_too || !event_type(id)->is_dumped || id == EV_DUMP(call_stack) ||
		     id == EV_DUMP(qp_sample) || id == EV_DUMP(cq_sample)) &&
		    (int)event_type(id)->level <= level && pattern_matches(pattern, event_type(id)))
			return true;
	return false;
}

static const char *without(const char *prefix, const char *text)
{
	return text + (g_str_has_prefix(text, prefix) ? strlen(prefix) : 0);
}

static char *spell_out(const char *word)
{
	const char *name = without(PREFIX, word);
	g_autofree char *provider = g_strconcat(PREFIX, name, ":*", NULL);

	if (strchr(name, ':') || (name != word && strchr(name, '*')))
		return g_strconcat(PREFIX, name, NULL);
	if (!strchr(name, '*') && matches_any(provider, RDMA_LEVEL_DEBUG, true))
		return g_steal_pointer(&provider);
	return g_strconcat(PREFIX "*:", without("ibv_", name), NULL);
}

char *event_pattern(const char *word)
{
	g_autofree char *lower = g_ascii_strdown(word, -1);
	g_autofree char *pattern = spell_out(lower);

	/* ? is a wildcard to GLib, but not to LTTng. */
	if (strlen(pattern) <= PATTERN_MAX && !strchr(pattern, '?') &&
	    matches_any(pattern, RDMA_LEVEL_DEBUG, true))
		return g_steal_pointer(&pattern);
	complain("no event matches \"%s\"", word);
	advise("Run `rdma-trace list` to see them all.");
	return NULL;
}

bool pattern_matches_recordable(const char *pattern, int level)
{
	return matches_any(pattern, level, false);
}
