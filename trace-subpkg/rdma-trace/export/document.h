/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The JSON document: its processes, its one clock, and the parts of an entry. */
#ifndef RDMA_TRACE_EXPORT_DOCUMENT_H
#define RDMA_TRACE_EXPORT_DOCUMENT_H

#include <stdio.h>

#include "cut.h"
#include "ctf/read/totals.h"

/* Room for an entry that has no text from the trace. */
#define ENTRY_SIZE 512

struct document {
	FILE *out;
	const struct model *model;
	const struct cut *cut;
	/* By the host's index: what its clock read at time 0. */
	int64_t *zeros;
	/* When the last recording ended. */
	int64_t end;
	uint64_t entries;
};

/* Writes the start of the document, and names the processes. */
void document_begin(struct document *document, FILE *out, const struct trace_totals *totals,
		    const struct model *model, const struct cut *cut);
void document_end(struct document *document);

/* Viewers keep times in doubles, too coarse for nanoseconds since 1970. */
static inline int64_t document_time(const struct document *document, const struct host *host,
				    int64_t time)
{
	return MAX(time - document->zeros[host->index], 0);
}

/* These are like stpcpy(). With printf, writing took longer than reading. */
char *entry_number(char *at, uint64_t number);
/* The opening brace and what every entry has. The name needs no escapes. */
char *entry_begin(char *at, const char *name, const char *phase, const struct process *process,
		  int64_t time);
/* Writes the text from `text` to `at` as the next entry. It may go on in document->out. */
void entry_write(struct document *document, const char *text, const char *at);
/* Writes any text as a JSON string. */
void entry_write_string(struct document *document, const char *text);

#endif
