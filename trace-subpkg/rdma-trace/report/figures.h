/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The report's entries, as JSON. The text is printed from these, so the two cannot differ. */
#ifndef RDMA_TRACE_REPORT_FIGURES_H
#define RDMA_TRACE_REPORT_FIGURES_H

#include "output/output.h"

/* objects: those of the process, by id. */
struct json_object *process_figures(const struct process *process, const GPtrArray *objects);
struct json_object *qp_figures(const struct qp *qp);
struct json_object *shared_queue_figures(const struct shared_queue *shared);
/* An array: the counters that moved on each port while `rdma-trace record` ran. */
struct json_object *port_figures(const struct trace_totals *totals);
/* An array: the bounds of the offset between each two hosts that exchanged messages. */
struct json_object *clock_figures(const struct model *model);
/* null if there is no sample. */
struct json_object *latency_figures(const struct latency *latency);
/* The label of a value of an event's field, or the number as text. Free with g_free(). */
char *label_or_number(enum event_id id, const struct field_name *name, int64_t value);

void print_report(const struct model *model, const struct trace_totals *totals);
/* Returned by value, so that one line can have several. */
struct cell {
	char text[24];
};

struct cell duration_cell(double ns);

/* One screen for each job, in place of print_report(). */
void print_jobs(const struct model *model, const struct trace_totals *totals);
void print_traffic(const struct model *model, const struct job *job);
void print_process(struct json_object *process);
void print_qp(struct json_object *qp);
void print_shared_queue(struct json_object *queue);
void print_ports(struct json_object *ports);

#endif
