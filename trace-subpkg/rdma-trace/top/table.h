/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A sample as lines of text. */
#ifndef RDMA_TRACE_TOP_TABLE_H
#define RDMA_TRACE_TOP_TABLE_H

#include "sample.h"
#include "system/selection.h"

enum view {
	VIEW_QPS,
	VIEW_CQS,
	VIEW_PROCESSES
};

struct order {
	/* An index into sort_keys. */
	int key;
	bool reverse;
};

/* Ends with NULL. */
extern const char *const sort_keys[];

/* Returns the view's rows in order: struct queue, summed for a process. */
GPtrArray *table_rows(const struct sample *sample, enum view view, struct order order);

/* These are safe for a terminal. Free with g_free(). */
char *table_summary(const struct sample *sample);
char *table_heading(enum view view);
char *table_line(enum view view, const struct queue *row);
/* What stands in place of a table with no rows. */
char *table_empty(const struct sample *sample, const struct selection *selection);

#endif
