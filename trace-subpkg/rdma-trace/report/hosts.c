// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The ports of a job: traffic, retries and errors. The counters are each whole port's. */
#include "figures.h"
#include "model/fabric.h"

#define PORTS_SHOWN 6
#define ROW "  %-28s %9s %9s %8s %8s %8s %9s"
/* Fewer signs of loss than this are not worth a look. */
#define NOTABLE_LOSSES 10

struct row {
	const struct fabric_port *port;
	double sent, received, failed, retries, errors, congestion;
	bool has_requests, is_sampled;
};

/* Negative if the port has none of these counters. */
static double sum_of(const struct fabric_port *port, enum counter_kind first,
		     enum counter_kind last)
{
	double sum = RDMA_ABSENT;

	for (enum counter_kind kind = first; kind <= last; kind++)
		if (port->counts[kind] >= 0)
			sum = MAX(sum, 0) + (double)port->counts[kind];
	return sum;
}

double port_retries(const struct fabric_port *port)
{
	return sum_of(port, COUNTER_RNR, COUNTER_RESENT);
}

double port_errors(const struct fabric_port *port)
{
	return sum_of(port, COUNTER_LINK_DOWN, COUNTER_DISCARDS);
}

static double trouble_of(const struct row *row)
{
	return MAX(row->retries, 0) + MAX(row->errors, 0) + row->failed;
}

static int worst_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	double one[] = { ended_inactive(a->port->noted), trouble_of(a), a->congestion, a->sent };
	double other[] = { ended_inactive(b->port->noted), trouble_of(b), b->congestion, b->sent };

	for (size_t i = 0; i < G_N_ELEMENTS(one); i++)
		if (one[i] != other[i])
			return one[i] > other[i] ? -1 : 1;
	return 0;
}

static GArray *rows_of(const struct model *model, const struct job *job)
{
	GArray *rows = g_array_new(false, false, sizeof(struct row));

	for (guint i = 0; i < model->ports->len; i++) {
		const struct fabric_port *port = model->ports->pdata[i];
		struct row row = { port, .retries = port_retries(port), .errors = port_errors(port),
				   .congestion = sum_of(port, COUNTER_PAUSES, COUNTER_CONGESTION) };
		bool is_used = false;

		for (guint j = 0; j < port->connections->len; j++) {
			const struct connection *c = port->connections->pdata[j];
			const struct qp *qp = c->qp;

			if (qp->object.process->job != job || c != qp->connection)
				continue;
			is_used = true;
			row.has_requests |= qp->object.source->recorded[EV(post_send)];
			row.sent += (double)qp->queue[SEND].posted_bytes;
			row.is_sampled |= qp->is_sampled;
			row.received += (double)qp->received_bytes;
			row.failed += failed_requests(qp);
		}
		if (is_used)
			g_array_append_val(rows, row);
	}
	g_array_sort(rows, worst_first);
	return rows;
}

static struct cell counter_cell(double count)
{
	return count < 0 ? (struct cell){ "-" } : count_cell(count);
}

void print_hosts(const struct model *model, const struct job *job)
{
	g_autoptr(GArray) rows = rows_of(model, job);

	if (!rows->len)
		return;
	putchar('\n');
	print_line(ROW, "host and port, worst first", "posted", "received", "failed", "retries",
		   "errors", "congested");
	for (guint i = 0; i < MIN(rows->len, PORTS_SHOWN); i++) {
		const struct row *row = &g_array_index(rows, struct row, i);
		const struct fabric_port *port = row->port;
		g_autofree char *name = g_strdup_printf(
			"%s %s:%d%s", port->device->host->name, port->device->device, port->number,
			ended_inactive(port->noted) ? " (down)" : "");

		print_line(ROW, name, row->has_requests ? size_cell(row->sent).text : "-",
			   row->has_requests && !row->is_sampled ? size_cell(row->received).text :
								   "-",
			   count_cell(row->failed).text, counter_cell(row->retries).text,
			   counter_cell(row->errors).text, counter_cell(row->congestion).text);
	}
	if (rows->len > PORTS_SHOWN)
		print_line("  and %u more ports", rows->len - PORTS_SHOWN);
}

void add_port_outliers(const struct model *model, const struct job *job, GString *lines)
{
	g_autoptr(GArray) rows = rows_of(model, job);
	const struct row *all = (const struct row *)rows->data;
	double median = rows->len ? trouble_of(&all[rows->len / 2]) : 0;
	guint count = 0;

	while (count < rows->len && trouble_of(&all[count]) > 2 * median &&
	       trouble_of(&all[count]) - median >= NOTABLE_LOSSES)
		count++;
	if (!count)
		return;
	g_string_append_printf(lines, "  retries and errors over twice the median: %s",
			       port_in_words(all->port));
	if (count > 1)
		g_string_append_printf(lines, ", and %u more", count - 1);
	g_string_append_c(lines, '\n');
}
