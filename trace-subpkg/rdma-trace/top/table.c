// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "table.h"
#include "text.h"

struct cell {
	char text[80];
};

static G_GNUC_PRINTF(1, 2) struct cell cell(const char *format, ...)
{
	struct cell result;
	va_list args;

	va_start(args, format);
	g_vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

/* At most five characters. */
static struct cell scaled(double value, const char *const *units)
{
	if (value < 0)
		return cell("-");
	for (; value >= 999.5 && units[1]; units++)
		value /= 1000;
	return cell(value < 9.95 && value != (int)value ? "%.1f%s" : "%.0f%s", value, *units);
}

static struct cell amount(double value)
{
	return scaled(value, (const char *const[]){ "", "k", "M", "G", "T", "P", "E", NULL });
}

static struct cell counted(const struct queue *row, uint64_t value)
{
	return amount(row->is_counted ? (double)value : UNKNOWN);
}

static struct cell sent(const struct queue *row, double rate)
{
	return cell("%s%s", row->is_sampled && rate > 0 ? "~" : "", amount(rate).text);
}

static struct cell latency(const struct queue *row, unsigned int percent)
{
	return scaled((double)queue_latency(row, percent),
		      (const char *const[]){ "ns", "us", "ms", "s", NULL });
}

/* IBV_QPS_RTS is RTS. */
static const char *short_name(const char *constant)
{
	return g_str_has_prefix(constant, "IBV_") ? strchr(constant + 4, '_') + 1 : constant;
}

static struct cell peer(const struct queue *qp)
{
	const char *gid = qp->peer_gid;

	if (qp->peer_qp_num == UNKNOWN)
		return cell("-");
	if (g_str_has_prefix(gid, "::ffff:") && strchr(gid, '.'))
		gid += strlen("::ffff:");
	if (qp->peer_lid != UNKNOWN)
		return cell("%d@lid%d", qp->peer_qp_num, qp->peer_lid);
	return cell("%d%s%s", qp->peer_qp_num, *gid ? "@" : "", gid);
}

static struct cell status(const struct queue *row)
{
	if (row->stalled_seconds > 0)
		return cell("STALLED %.0fs", row->stalled_seconds);
	if (row->errors.status)
		return cell("%s", short_name(status_name(row->errors.status)));
	return cell(row->stalled_seconds < 0 ? "?" : "-");
}

/* Cut or padded by characters, which printf() cannot do. A + marks a cut. */
static void append_name(GString *line, const char *name, long width)
{
	g_autofree char *safe = text_for_terminal(name);
	long length = g_utf8_strlen(safe, -1);

	if (length > width)
		g_string_append_printf(line, "%.*s+ ",
				       (int)(g_utf8_offset_to_pointer(safe, width - 1) - safe),
				       safe);
	else
		g_string_append_printf(line, "%s%*s", safe, (int)(width + 1 - length), "");
}

static struct cell rank(const struct identity *identity)
{
	return identity->placement.rank < 0 ? cell("-") : cell("%d", identity->placement.rank);
}

static void append_owner(GString *line, const struct identity *identity, const char *job)
{
	append_name(line, identity->user ?: cell("%u", identity->uid).text, 8);
	append_name(line, job, 20);
}

#define WHO_FORMAT "%7s %5s %-12s "
#define OWNER_FORMAT "%-8s %-20s "
#define WHERE_FORMAT "%-8s %6s "
#define TRAFFIC_FORMAT "%-13s %5s %5s %5s %5s %6s %5s %6s %6s %5s %6s %6s"
#define TRAFFIC_HEADINGS \
	"STATUS", "TX/s", "TXB/s", "RX/s", "RXB/s", "SQ", "RQ", "P50", "P99", "ERRS", "TX", "TXB"
#define PEER_FORMAT "%-18s "
#define QP_FORMAT " %-4s %-5s"
#define CQ_FORMAT "%7s %8s %11s %11s %5s %-13s"

char *table_heading(enum view view)
{
	switch (view) {
	case VIEW_QPS:
		return g_strdup_printf(WHO_FORMAT WHERE_FORMAT PEER_FORMAT TRAFFIC_FORMAT QP_FORMAT
				       " JOB",
				       "PID", "RANK", "COMMAND", "DEVICE", "QP", "PEER",
				       TRAFFIC_HEADINGS, "TYPE", "STATE");
	case VIEW_CQS:
		return g_strdup_printf(WHO_FORMAT WHERE_FORMAT CQ_FORMAT " JOB", "PID", "RANK",
				       "COMMAND", "DEVICE", "CQ", "SIZE", "UNPOLLED", "COMPLETIONS",
				       "EMPTY POLLS", "ERRS", "STATUS");
	default:
		return g_strdup_printf(WHO_FORMAT OWNER_FORMAT "%6s " TRAFFIC_FORMAT, "PID", "RANK",
				       "COMMAND", "USER", "JOB", "QPS", TRAFFIC_HEADINGS);
	}
}

static void append_traffic(GString *line, const struct queue *row)
{
	bool at_least = row->outstanding_sends != UNKNOWN && !row->outstanding_is_exact;

	g_string_append_printf(
		line, TRAFFIC_FORMAT, status(row).text, sent(row, row->send_rate).text,
		sent(row, row->send_byte_rate).text, amount(row->receive_rate).text,
		amount(row->receive_byte_rate).text,
		cell("%s%s", amount((double)row->outstanding_sends).text, at_least ? "+" : "").text,
		amount((double)row->outstanding_receives).text, latency(row, 50).text,
		latency(row, 99).text, counted(row, row->error_count).text,
		counted(row, row->sent.requests).text, counted(row, row->sent.bytes).text);
}

char *table_line(enum view view, const struct queue *row)
{
	const struct identity *identity = &row->process->identity;
	g_autofree char *job = identity_group_in_words(identity) ?: g_strdup("-");
	GString *line = g_string_new(NULL);

	g_string_append_printf(line, "%7d %5s ", row->pid, rank(identity).text);
	append_name(line, row->process->status.name, 12);
	if (view == VIEW_PROCESSES)
		append_owner(line, identity, job);
	else
		append_name(line, row->dev, 8);
	g_string_append_printf(line, "%6u ", row->number);
	if (view == VIEW_QPS)
		g_string_append_printf(line, PEER_FORMAT, peer(row).text);

	if (view == VIEW_CQS)
		g_string_append_printf(line, CQ_FORMAT, cell("%u", row->size).text,
				       amount((double)row->unpolled).text,
				       counted(row, row->completions).text,
				       counted(row, row->empty_polls).text,
				       counted(row, row->error_count).text, status(row).text);
	else
		append_traffic(line, row);
	if (view == VIEW_QPS)
		g_string_append_printf(line, QP_FORMAT, short_name(qp_type_name(row->qp_type)),
				       short_name(qp_state_name(row->state)));
	if (view != VIEW_PROCESSES)
		g_string_append_printf(line, " %s", job);
	return g_string_free(line, FALSE);
}

static void append_count(GString *line, const char *what, unsigned int count)
{
	if (count)
		g_string_append_printf(line, "   %s: %u", what, count);
}

/* A count of QPs, with how many are not known; "?" if none is known. */
static struct cell among(guint count, guint unknown, guint all)
{
	if (!unknown)
		return cell("%u", count);
	return unknown == all ? cell("?") : cell("%u (%u not known)", count, unknown);
}

char *table_summary(const struct sample *sample)
{
	guint qps = 0, stalled = 0, maybe_stalled = 0, failed = 0, uncounted = 0, i;
	GString *line = g_string_new(NULL);

	for (i = 0; i < sample->queues->len; i++) {
		const struct queue *queue = sample->queues->pdata[i];

		if (queue->kind != SLOT_QP)
			continue;
		qps++;
		stalled += queue->stalled_seconds > 0;
		maybe_stalled += queue->stalled_seconds < 0;
		failed += queue->error_count > 0;
		uncounted += !queue->is_counted;
	}
	g_string_printf(line, "Processes: %u   QPs: %u   stalled: %s   with errors: %s",
			g_hash_table_size(sample->processes), qps,
			among(stalled, maybe_stalled, qps).text,
			among(failed, uncounted, qps).text);
	append_count(line, "called no verb", sample->silent);
	append_count(line, "counters refused", sample->refused);
	append_count(line, "left out, not read in time", sample->late);
	append_count(line, "left out, job unknown", sample->unsure);
	return g_string_free(line, FALSE);
}

char *table_empty(const struct sample *sample, const struct selection *selection)
{
	g_autofree char *which = selection_in_words(selection);

	if (sample->late)
		return g_strdup_printf("No process%s could be read in time.", which);
	if (sample->silent || sample->refused)
		return g_strdup_printf("No process%s has a QP or a CQ.", which);
	return g_strdup_printf(
		"No process%s has counters. For one that you may not debug, set RDMA_CORE_TRACE=counters.",
		which);
}
