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
double failed_requests(const struct qp *qp);
double setup_time(const struct process *process);
/* Negative if the port has no such counter. */
double port_retries(const struct fabric_port *port);
double port_errors(const struct fabric_port *port);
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
struct cell count_cell(double count);
struct cell size_cell(double bytes);

/* One screen for each job, in place of print_report(). */
void print_jobs(const struct model *model, const struct trace_totals *totals);
/* The job's ports, the worst first; and a line of outliers for those that lose far more packets. */
void print_hosts(const struct model *model, const struct job *job);
void add_port_outliers(const struct model *model, const struct job *job, GString *lines);
/* What differs from the baseline, the largest change first; as JSON if there is a document. */
void print_changes(const struct model *baseline, const struct model *model,
		   struct json_object *document);
void print_traffic(const struct model *model, const struct job *job);
void print_process(struct json_object *process);
void print_qp(struct json_object *qp);
void print_shared_queue(struct json_object *queue);
void print_ports(struct json_object *ports);

#endif
