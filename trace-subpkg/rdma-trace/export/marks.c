// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "explain/triggers.h"
#include "explain/words.h"
#include "marks.h"

static void write_mark(struct document *document, const struct inquiry *q,
		       const struct finding *finding, int64_t time, const char *scope)
{
	const struct process *process = finding->process;
	const char *cause = cause_names[finding->cause];
	g_autofree char *summary = summary_of(q, finding), *fix = fix_of(q, finding);
	g_autofree char *name =
		process->job ? g_strdup_printf("%s: rank %d", cause, process->rank) : NULL;
	char text[ENTRY_SIZE], *at = entry_begin(text, name ?: cause, "i", process, time);

	entry_write(document, text,
		    at + sprintf(at, ",\"s\":\"%s\",\"args\":{\"summary\":", scope));
	entry_write_string(document, summary);
	fputs(",\"fix\":", document->out);
	entry_write_string(document, fix);
	fputs("}}", document->out);
}

static void draw(struct document *document, const struct inquiry *q, const struct finding *finding)
{
	int64_t time;

	if (!finding->process)
		return;
	time = document_time(document, finding->process->host, finding->culprit->time);
	if (!cut_overlaps(document->cut, time, time))
		return;
	/* At the top, where it shows while the processes are folded or cut out; and in its own. */
	write_mark(document, q, finding, time, "g");
	if (cut_has(document->cut, finding->process))
		write_mark(document, q, finding, time, "p");
}

void marks_draw(struct document *document, struct model *model, const GPtrArray *recordings)
{
	struct inquiry *q = inquire(model, recordings);

	for (guint i = 0; i < q->findings->len; i++)
		draw(document, q, q->findings->pdata[i]);
	for (guint i = 0; i < q->advice->len; i++)
		draw(document, q, q->advice->pdata[i]);
	inquiry_free(q);
}
