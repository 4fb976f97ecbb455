// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Choosing and ordering a view's rows. */
#include "table.h"

enum {
	BY_STALL,
	BY_BYTES,
	BY_OPS,
	BY_DEPTH,
	BY_LATENCY,
	BY_ERRORS,
	BY_PID,
	BY_RANK
};

const char *const sort_keys[] = {
	[BY_STALL] = "stall", [BY_BYTES] = "bytes",	[BY_OPS] = "ops",
	[BY_DEPTH] = "depth", [BY_LATENCY] = "latency", [BY_ERRORS] = "errors",
	[BY_PID] = "pid",     [BY_RANK] = "rank",	NULL
};

/* The largest comes first. */
static double weight(const struct queue *row, int key)
{
	switch (key) {
	case BY_STALL:
		return MAX(row->stalled_seconds, 0);
	case BY_BYTES:
		return row->send_byte_rate + row->receive_byte_rate;
	case BY_OPS:
		return row->kind == SLOT_CQ ? (double)row->completions :
					      row->send_rate + row->receive_rate;
	case BY_DEPTH:
		return (double)row->outstanding_sends;
	case BY_LATENCY:
		return (double)queue_latency(row, 99);
	case BY_ERRORS:
		return (double)row->error_count;
	case BY_RANK:
		/* A process with no rank comes last. */
		return -(double)(unsigned int)row->process->identity.placement.rank;
	default:
		return -(double)row->pid;
	}
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare(gconstpointer left, gconstpointer right, gpointer data)
{
	const struct queue *a = *(struct queue *const *)left, *b = *(struct queue *const *)right;
	const struct order *order = data;
	int result = COMPARE(weight(b, order->key), weight(a, order->key));

	if (!result && order->key == BY_STALL)
		result = COMPARE(weight(b, BY_BYTES), weight(a, BY_BYTES));
	result = result ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->number, b->number);
	return order->reverse ? -result : result;
}

static void add_rate(double *sum, double rate)
{
	if (rate >= 0)
		*sum = MAX(*sum, 0) + rate;
}

static void add_count(int64_t *sum, int64_t count)
{
	if (count >= 0 && __builtin_add_overflow(MAX(*sum, 0), count, sum))
		*sum = INT64_MAX;
}

/* In a process's row, number is how many QPs it has. */
static void add_to_process(struct queue *sum, const struct queue *qp)
{
	sum->number++;
	sum->is_counted &= qp->is_counted;
	sum->is_sampled |= qp->is_sampled;
	sum->sent.requests += qp->sent.requests;
	sum->sent.bytes += qp->sent.bytes;
	sum->error_count += qp->error_count;
	add_count(&sum->outstanding_sends, qp->outstanding_sends);
	add_count(&sum->outstanding_receives, qp->outstanding_receives);
	sum->outstanding_is_exact &= qp->outstanding_is_exact;
	add_rate(&sum->send_rate, qp->send_rate);
	add_rate(&sum->send_byte_rate, qp->send_byte_rate);
	add_rate(&sum->receive_rate, qp->receive_rate);
	add_rate(&sum->receive_byte_rate, qp->receive_byte_rate);
	/* One stalled QP is enough, but it takes all to say that none is. */
	if (qp->stalled_seconds > MAX(sum->stalled_seconds, 0) || !sum->stalled_seconds)
		sum->stalled_seconds = qp->stalled_seconds;
	sum->latency_samples += qp->latency_samples;
	for (int i = 0; i < COUNTERS_BUCKETS; i++)
		sum->latency[i] += qp->latency[i];
	if (!sum->errors.status)
		sum->errors = qp->errors;
}

static GPtrArray *processes_of(const GPtrArray *qps)
{
	g_autoptr(GHashTable) by_pid = g_hash_table_new(NULL, NULL);
	GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < qps->len; i++) {
		const struct queue *qp = qps->pdata[i];
		struct queue *sum = g_hash_table_lookup(by_pid, GINT_TO_POINTER(qp->pid));

		if (sum) {
			add_to_process(sum, qp);
			continue;
		}
		sum = g_new(struct queue, 1);
		*sum = *qp;
		sum->number = 1;
		g_hash_table_insert(by_pid, GINT_TO_POINTER(qp->pid), sum);
		g_ptr_array_add(rows, sum);
	}
	return rows;
}

GPtrArray *table_rows(const struct sample *sample, enum view view, struct order order)
{
	enum slot_kind kind = view == VIEW_CQS ? SLOT_CQ : SLOT_QP;
	GPtrArray *rows = g_ptr_array_new();

	for (guint i = 0; i < sample->queues->len; i++)
		if (((struct queue *)sample->queues->pdata[i])->kind == kind)
			g_ptr_array_add(rows, sample->queues->pdata[i]);
	if (view == VIEW_PROCESSES) {
		g_autoptr(GPtrArray) qps = rows;

		rows = processes_of(qps);
	}
	g_ptr_array_sort_with_data(rows, compare, &order);
	return rows;
}
