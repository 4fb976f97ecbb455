// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* `top --prometheus`: the text format that node_exporter collects. */
#include <inttypes.h>

#include "output.h"
#include "text.h"

struct series {
	GString *out;
	const char *metric, *labels;
};

static void put(const struct series *series, const char *suffix, const char *label,
		const char *text, uint64_t value)
{
	g_string_append_printf(series->out, "rdma_trace_%s%s{%s", series->metric, suffix,
			       series->labels);
	if (label)
		g_string_append_printf(series->out, ",%s=\"%s\"", label, text);
	g_string_append_printf(series->out, "} %" PRIu64 "\n", value);
}

static void append_label(GString *labels, const char *name, const char *value)
{
	g_autofree char *safe = text_for_terminal(value);

	g_string_append_printf(labels, ",%s=\"", name);
	for (const char *c = safe; *c; c++) {
		if (*c == '"' || *c == '\\')
			g_string_append_c(labels, '\\');
		g_string_append_c(labels, *c);
	}
	g_string_append_c(labels, '"');
}

/* Prometheus takes an empty label for one that is absent. */
static void append_known(GString *labels, const char *name, const char *value)
{
	if (value && *value)
		append_label(labels, name, value);
}

static void append_number(GString *labels, const char *name, int64_t value)
{
	if (value >= 0)
		g_string_append_printf(labels, ",%s=\"%" PRId64 "\"", name, value);
}

#define PLAIN(name, known, value)                                            \
	static void name(const struct series *series, const struct queue *q) \
	{                                                                    \
		if (known)                                                   \
			put(series, "", NULL, NULL, value);                  \
	}

PLAIN(receives, q->is_counted, q->received.requests)
PLAIN(received_bytes, q->is_counted, q->received.bytes)
PLAIN(outstanding_sends, q->outstanding_sends != UNKNOWN, q->outstanding_sends)
PLAIN(outstanding_receives, q->outstanding_receives != UNKNOWN, q->outstanding_receives)
PLAIN(stalled, q->stalled_seconds >= 0, q->stalled_seconds > 0)
PLAIN(empty_polls, q->is_counted, q->empty_polls)

static void sends(const struct series *series, const struct queue *qp)
{
	for (int i = 0; i < COUNTERS_OPCODES; i++)
		if (qp->is_counted && qp->by_opcode[i].requests)
			put(series, "", "opcode", opcode_name(i), qp->by_opcode[i].requests);
}

static void sent_bytes(const struct series *series, const struct queue *qp)
{
	for (int i = 0; i < COUNTERS_OPCODES; i++)
		if (qp->is_counted && qp->by_opcode[i].requests)
			put(series, "", "opcode", opcode_name(i), qp->by_opcode[i].bytes);
}

static void completions(const struct series *series, const struct queue *queue)
{
	for (int i = 0; i < COUNTERS_STATUSES; i++)
		if (queue->is_counted && (!i || queue->errors.by_status[i]))
			put(series, "", "status", counted_status_name(i),
			    queue->errors.by_status[i]);
}

static void latency(const struct series *series, const struct queue *qp)
{
	char seconds[G_ASCII_DTOSTR_BUF_SIZE];
	uint64_t below = 0;

	if (!qp->latency_samples)
		return;
	for (int i = 0; i < COUNTERS_BUCKETS - 1; i++) {
		below += qp->latency[i];
		/* Every other bound from 1 us, to keep the number of series down. */
		if (i < 9 || !(i % 2))
			continue;
		g_ascii_formatd(seconds, sizeof(seconds), "%.10g",
				(double)(UINT64_C(2) << i) / 1e9);
		put(series, "_bucket", "le", seconds, below);
	}
	put(series, "_bucket", "le", "+Inf", qp->latency_samples);
	g_ascii_formatd(seconds, sizeof(seconds), "%.9f", (double)qp->latency_sum / 1e9);
	g_string_append_printf(series->out, "rdma_trace_%s_sum{%s} %s\n", series->metric,
			       series->labels, seconds);
	put(series, "_count", NULL, NULL, qp->latency_samples);
}

static void peer(const struct series *series, const struct queue *qp)
{
	g_autoptr(GString) labels = g_string_new(series->labels);

	if (qp->peer_qp_num == UNKNOWN)
		return;
	append_number(labels, "peer_qp_num", qp->peer_qp_num);
	append_number(labels, "peer_lid", qp->peer_lid);
	append_known(labels, "peer_gid", qp->peer_gid);
	put(&(struct series){ series->out, series->metric, labels->str }, "", NULL, NULL, 1);
}

static const struct metric {
	enum slot_kind kind;
	const char *name, *type, *help;
	void (*write)(const struct series *series, const struct queue *queue);
} metrics[] = {
	{ SLOT_QP, "qp_sends_total", "counter", "Send requests posted.", sends },
	{ SLOT_QP, "qp_sent_bytes_total", "counter", "Bytes in send requests.", sent_bytes },
	{ SLOT_QP, "qp_receives_total", "counter", "Receives completed.", receives },
	{ SLOT_QP, "qp_received_bytes_total", "counter", "Bytes received.", received_bytes },
	{ SLOT_QP, "qp_completions_total", "counter", "Completions polled.", completions },
	{ SLOT_QP, "qp_outstanding_sends", "gauge", "Sends not yet completed.", outstanding_sends },
	{ SLOT_QP, "qp_outstanding_receives", "gauge", "Receives not yet completed.",
	  outstanding_receives },
	{ SLOT_QP, "qp_stalled", "gauge", "1 if sends waited and none completed.", stalled },
	{ SLOT_QP, "qp_latency_seconds", "histogram", "Sampled time from post to poll.", latency },
	{ SLOT_QP, "qp_peer_info", "gauge", "The QP that this one is connected to.", peer },
	{ SLOT_CQ, "cq_completions_total", "counter", "Completions polled.", completions },
	{ SLOT_CQ, "cq_empty_polls_total", "counter", "Polls that found nothing.", empty_polls },
};

static GString *process_labels(const struct process *process)
{
	GString *labels = g_string_new(NULL);

	g_string_printf(labels, "pid=\"%d\"", process->status.pid);
	append_label(labels, "process", process->status.name);
	return labels;
}

static char *labels_of(const struct queue *queue)
{
	GString *labels = process_labels(queue->process);

	append_label(labels, "dev", queue->dev);
	g_string_append_printf(labels, ",%s=\"%u\",id=\"0x%" PRIx64 "\"",
			       queue->kind == SLOT_QP ? "qp_num" : "handle", queue->number,
			       (uint64_t)queue->id);
	return g_string_free(labels, FALSE);
}

static void describe(GString *out, const char *name, const char *type, const char *help)
{
	g_string_append_printf(out, "# HELP rdma_trace_%s %s\n# TYPE rdma_trace_%s %s\n", name,
			       help, name, type);
}

static void processes(GString *out, const struct sample *sample)
{
	g_autoptr(GList) all = sample_processes(sample);

	describe(out, "process_info", "gauge", "The user, rank and job of a process.");
	for (const GList *item = all; item; item = item->next) {
		const struct process *process = item->data;
		const struct identity *identity = &process->identity;
		g_autoptr(GString) labels = process_labels(process);

		append_number(labels, "uid", identity->uid);
		append_known(labels, "user", identity->user);
		append_number(labels, "rank", identity->placement.rank);
		/* Prometheus gives its targets the labels "job" and "pod". */
		append_known(labels, "launcher_job", identity->placement.job);
		append_known(labels, "slurm_job", identity->slurm_job);
		append_known(labels, "pod_uid", identity->pod);
		append_known(labels, "cgroup", identity->cgroup);
		put(&(struct series){ out, "process_info", labels->str }, "", NULL, NULL, 1);
	}
}

char *sample_for_prometheus(const struct sample *sample)
{
	g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
	GString *out = g_string_new(NULL);

	for (guint i = 0; i < sample->queues->len; i++)
		g_ptr_array_add(labels, labels_of(sample->queues->pdata[i]));

	processes(out, sample);
	for (const struct metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics);
	     metric++) {
		describe(out, metric->name, metric->type, metric->help);
		for (guint i = 0; i < sample->queues->len; i++) {
			const struct queue *queue = sample->queues->pdata[i];

			if (queue->kind == metric->kind)
				metric->write(
					&(struct series){ out, metric->name, labels->pdata[i] },
					queue);
		}
	}
	return g_string_free(out, FALSE);
}
