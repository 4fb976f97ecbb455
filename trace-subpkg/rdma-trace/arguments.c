// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "arguments.h"

#include <sys/types.h>

#include "command.h"
#include "system/process.h"

char **split_words(char **values)
{
	g_autofree char *all = values ? g_strjoinv(",", values) : g_strdup("");
	g_auto(GStrv) parts = g_strsplit_set(all, ", \t\r\n", 0);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	char **part;

	for (part = parts; *part; part++)
		if (**part)
			g_strv_builder_add(words, *part);
	return g_strv_builder_end(words);
}

GArray *pids_from_words(char **lists)
{
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_auto(GStrv) words = split_words(lists);

	if (lists && !words[0]) {
		usage_error("--pid names no process");
		return NULL;
	}
	for (char **word = words; *word; word++) {
		guint64 pid;

		if (!g_ascii_string_to_unsigned(*word, 10, 1, G_MAXINT, &pid, NULL)) {
			usage_error("--pid takes process ids, not \"%s\"", *word);
			return NULL;
		}
		pid = process_of_thread((pid_t)pid);
		if (g_hash_table_add(seen, GINT_TO_POINTER(pid)))
			g_array_append_vals(pids, &(pid_t){ (pid_t)pid }, 1);
	}
	return g_steal_pointer(&pids);
}

bool seconds_from_text(const char *text, double least, double most, double *seconds)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	char *end;

	*seconds = g_ascii_strtod(copy, &end);
	return (!*end || !g_ascii_strcasecmp(g_strchug(end), "s")) && *seconds >= least &&
	       *seconds <= most;
}
