// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "tracks.h"

static void write_mark(struct document *document, const struct diagnosis *diagnosis, int64_t time,
		       const char *scope)
{
	const struct process *process = diagnosis->process;
	const char *cause = diagnosis->cause;
	g_autofree char *name =
		process->job ? g_strdup_printf("%s: rank %d", cause, process->rank) : NULL;
	char text[ENTRY_SIZE], *at = entry_begin(text, name ?: cause, "i", process, time);

	entry_write(document, text,
		    at + sprintf(at, ",\"s\":\"%s\",\"args\":{\"summary\":", scope));
	entry_write_string(document, diagnosis->summary);
	fputs(",\"fix\":", document->out);
	entry_write_string(document, diagnosis->fix);
	fputs("}}", document->out);
}

void marks_draw(void *data, const struct diagnosis *diagnosis)
{
	struct document *document = data;
	int64_t time = document_time(document, diagnosis->process->host, diagnosis->time);

	if (!cut_overlaps(document->cut, time, time))
		return;
	/* The global mark shows even if the process is folded or left out. */
	write_mark(document, diagnosis, time, "g");
	if (cut_has(document->cut, diagnosis->process))
		write_mark(document, diagnosis, time, "p");
}
