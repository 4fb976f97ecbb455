// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>

#include "model/offsets.h"
#include "model/processes.h"
#include "text.h"
#include "document.h"

/* Linux gives no larger pid, so each host gets a range of its own. */
#define PIDS_PER_HOST (1 << 22)
/* Viewers keep a pid in 32 bits, so the ranges end here. */
#define MOST_HOSTS 500

/* The end of the last host's range. */
static int64_t spare_pids;

static bool needs_spare_pid(const struct process *process)
{
	return process->instance > 1 || process->host->index >= MOST_HOSTS;
}

static int64_t track_pid(const struct process *process)
{
	if (needs_spare_pid(process))
		return spare_pids + process->index;
	return (int64_t)process->host->index * PIDS_PER_HOST + MAX(process->pid, 0);
}

static char *put_digits(char *at, uint64_t number, int least_digits)
{
	char digits[20], *first = digits + sizeof(digits);

	for (; number || least_digits > 0; number /= 10, least_digits--)
		*--first = '0' + number % 10;
	return mempcpy(at, first, digits + sizeof(digits) - first);
}

char *entry_number(char *at, uint64_t number)
{
	return put_digits(at, number, 1);
}

char *entry_begin(char *at, const char *name, const char *phase, const struct process *process,
		  int64_t time)
{
	at = stpcpy(stpcpy(at, "{\"name\":\""), name);
	at = stpcpy(stpcpy(at, "\",\"cat\":\"rdma\",\"ph\":\""), phase);
	at = entry_number(stpcpy(at, "\",\"pid\":"), track_pid(process));
	at = entry_number(stpcpy(at, ",\"tid\":"), track_pid(process));
	at = entry_number(stpcpy(at, ",\"ts\":"), time / 1000);
	return put_digits(stpcpy(at, "."), time % 1000, 3);
}

void entry_write(struct document *document, const char *text, const char *at)
{
	fputs_unlocked(document->entries++ ? ",\n" : "\n", document->out);
	fwrite_unlocked(text, 1, at - text, document->out);
}

void entry_write_string(struct document *document, const char *text)
{
	struct json_object *string = text_for_json(text);

	fputs(json_object_to_json_string(string), document->out);
	json_object_put(string);
}

static int rank_digits(const struct job *job)
{
	return snprintf(NULL, 0, "%d",
			AS(process, job->processes->pdata[job->processes->len - 1])->rank);
}

static void name_process(struct document *document, const struct process *process, int64_t shift)
{
	g_autoptr(GString) name = g_string_new("");
	char text[ENTRY_SIZE];

	/* A viewer sorts by name. */
	if (document->model->has_restarts && process->attempt != RDMA_ABSENT)
		g_string_printf(name, "attempt %d, ", process->attempt);
	if (process->job)
		g_string_append_printf(name, "rank %*d: ", rank_digits(process->job),
				       process->rank);
	g_string_append_printf(name, "%s on %s", *process->name ? process->name : "process",
			       process->host->name);
	if (needs_spare_pid(process))
		g_string_append_printf(name, " (process %s)",
				       pid_text(process->pid, process->instance).text);
	if (shift)
		g_string_append_printf(name, " (clock moved by +%.6f s)", (double)shift / SECOND);
	entry_write(
		document, text,
		stpcpy(entry_begin(text, "process_name", "M", process, 0), ",\"args\":{\"name\":"));
	entry_write_string(document, name->str);
	fputs("}}", document->out);
}

static void set_clocks(struct document *document, const struct trace_totals *totals,
		       const int64_t *shifts)
{
	int64_t zero = INT64_MAX;

	for (guint i = 0; i < totals->hosts->len; i++) {
		const struct host *host = totals->hosts->pdata[i];

		if (host->first_time)
			zero = MIN(zero, host->first_time + shifts[i]);
	}
	document->zeros = g_new(int64_t, totals->hosts->len);
	for (guint i = 0; i < totals->hosts->len; i++)
		document->zeros[i] = zero - shifts[i];
	for (guint i = 0; i < totals->sources->len; i++) {
		const struct source *source = totals->sources->pdata[i];

		if (source->host)
			document->end = MAX(document->end,
					    document_time(document, source->host, source->end));
	}
}

/* A viewer's ruler begins at the first entry. With this one, it reads as --begin and --end do. */
static void mark_start(struct document *document)
{
	char text[ENTRY_SIZE], *at;

	if (!document->model->processes->len)
		return;
	at = entry_begin(text, "start", "i", document->model->processes->pdata[0],
			 document->cut->begin);
	entry_write(document, text, stpcpy(at, ",\"s\":\"g\"}"));
}

void document_begin(struct document *document, FILE *out, const struct trace_totals *totals,
		    const struct model *model, const struct cut *cut)
{
	g_autofree int64_t *shifts = offsets_shifts(model, totals->hosts->len);

	*document = (struct document){ out, model, cut };
	spare_pids = (int64_t)MIN(totals->hosts->len, MOST_HOSTS) * PIDS_PER_HOST;
	set_clocks(document, totals, shifts);
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
	mark_start(document);
	for (guint i = 0; i < model->processes->len; i++) {
		const struct process *process = model->processes->pdata[i];

		if (cut_has(cut, process))
			name_process(document, process, shifts[process->host->index]);
	}
}

void document_end(struct document *document)
{
	fputs("\n]}\n", document->out);
	g_free(document->zeros);
}
