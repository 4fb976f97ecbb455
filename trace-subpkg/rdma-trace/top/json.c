// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* `top --json`. */
#include <inttypes.h>

#include "output.h"
#include "text.h"

#define put json_object_object_add
#define count json_object_new_uint64

static struct json_object *optional(int64_t value)
{
	return value == UNKNOWN ? NULL : json_object_new_int64(value);
}

static struct json_object *rate(double value)
{
	return value < 0 ? NULL : json_object_new_double(value);
}

/* Takes over value. */
static void put_counted(struct json_object *object, const struct queue *queue, const char *key,
			struct json_object *value)
{
	put(object, key, queue->is_counted ? json_object_get(value) : NULL);
	json_object_put(value);
}

static struct json_object *totals(const struct totals *totals)
{
	struct json_object *object = json_object_new_object();

	put(object, "requests", count(totals->requests));
	put(object, "bytes", count(totals->bytes));
	return object;
}

static struct json_object *last_error(const struct counted_errors *errors)
{
	struct json_object *object;

	if (!errors->status)
		return NULL;
	object = json_object_new_object();
	put(object, "status", text_for_json(status_name(errors->status)));
	put(object, "wr_id", count(errors->wr_id));
	put(object, "vendor_err", count(errors->vendor_err));
	return object;
}

static struct json_object *common(const struct queue *queue, const char *number)
{
	struct json_object *object = json_object_new_object();
	struct json_object *statuses = json_object_new_object();
	g_autofree char *id = g_strdup_printf("0x%" PRIx64, (uint64_t)queue->id);

	put(object, "pid", json_object_new_int(queue->pid));
	put(object, "process", text_for_json(queue->process->status.name));
	put(object, "rank", optional(queue->process->identity.placement.rank));
	put(object, "dev", text_for_json(queue->dev));
	put(object, "id", text_for_json(id));
	put(object, number, count(queue->number));
	for (int i = 0; i < COUNTERS_STATUSES; i++)
		if (queue->errors.by_status[i])
			put(statuses, counted_status_name(i), count(queue->errors.by_status[i]));
	put_counted(object, queue, "completions", statuses);
	put_counted(object, queue, "errors", count(queue->error_count));
	put(object, "last_error", last_error(&queue->errors));
	return object;
}

static struct json_object *peer(const struct queue *qp)
{
	struct json_object *object;

	if (qp->peer_qp_num == UNKNOWN)
		return NULL;
	object = json_object_new_object();
	put(object, "qp_num", optional(qp->peer_qp_num));
	put(object, "lid", optional(qp->peer_lid));
	put(object, "gid", text_for_json(*qp->peer_gid ? qp->peer_gid : NULL));
	return object;
}

static struct json_object *latency(const struct queue *qp)
{
	struct json_object *object, *buckets;

	if (!qp->latency_samples)
		return NULL;
	object = json_object_new_object();
	buckets = json_object_new_array();
	put(object, "samples", count(qp->latency_samples));
	put(object, "p50_ns", optional(queue_latency(qp, 50)));
	put(object, "p99_ns", optional(queue_latency(qp, 99)));
	for (int i = 0; i < COUNTERS_BUCKETS; i++) {
		struct json_object *bucket;

		if (!qp->latency[i])
			continue;
		bucket = json_object_new_object();
		put(bucket, "below_ns", i < COUNTERS_BUCKETS - 1 ? count(UINT64_C(2) << i) : NULL);
		put(bucket, "count", count(qp->latency[i]));
		json_object_array_add(buckets, bucket);
	}
	put(object, "histogram", buckets);
	return object;
}

static struct json_object *qp_as_json(const struct queue *qp)
{
	struct json_object *object = common(qp, "qp_num");
	struct json_object *operations = json_object_new_object();

	put(object, "type", text_for_json(qp_type_name(qp->qp_type)));
	put(object, "state", text_for_json(qp_state_name(qp->state)));
	put(object, "peer", peer(qp));
	for (int i = 0; i < COUNTERS_OPCODES; i++)
		if (qp->by_opcode[i].requests)
			put(operations, opcode_name(i), totals(&qp->by_opcode[i]));
	put_counted(object, qp, "operations", operations);
	put_counted(object, qp, "sent", totals(&qp->sent));
	put_counted(object, qp, "received", totals(&qp->received));
	put_counted(object, qp, "posted_receives", count(qp->posted_receives));
	put(object, "sampled", json_object_new_boolean(qp->is_sampled));
	put(object, "sends_per_second", rate(qp->send_rate));
	put(object, "sent_bytes_per_second", rate(qp->send_byte_rate));
	put(object, "receives_per_second", rate(qp->receive_rate));
	put(object, "received_bytes_per_second", rate(qp->receive_byte_rate));
	put(object, "outstanding_sends", optional(qp->outstanding_sends));
	put(object, "outstanding_sends_exact", json_object_new_boolean(qp->outstanding_is_exact));
	put(object, "outstanding_receives", optional(qp->outstanding_receives));
	put(object, "stalled",
	    qp->stalled_seconds < 0 ? NULL : json_object_new_boolean(qp->stalled_seconds > 0));
	put(object, "latency", latency(qp));
	return object;
}

static struct json_object *cq_as_json(const struct queue *cq)
{
	struct json_object *object = common(cq, "handle");

	put(object, "size", count(cq->size));
	put(object, "unpolled", optional(cq->unpolled));
	put_counted(object, cq, "empty_polls", count(cq->empty_polls));
	return object;
}

static struct json_object *list(const struct sample *sample, enum view view, struct order order)
{
	g_autoptr(GPtrArray) rows = table_rows(sample, view, order);
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < rows->len; i++)
		json_object_array_add(array, view == VIEW_QPS ? qp_as_json(rows->pdata[i]) :
								cq_as_json(rows->pdata[i]));
	return array;
}

static struct json_object *processes(const struct sample *sample)
{
	g_autoptr(GList) all = sample_processes(sample);
	struct json_object *array = json_object_new_array();

	for (const GList *item = all; item; item = item->next) {
		const struct process *process = item->data;
		struct json_object *object = json_object_new_object();

		put(object, "pid", json_object_new_int(process->status.pid));
		put(object, "process", text_for_json(process->status.name));
		identity_add_to_json(&process->identity, object);
		json_object_array_add(array, object);
	}
	return array;
}

struct json_object *sample_as_json(const struct sample *sample, struct order order)
{
	struct json_object *document = json_object_new_object();

	put(document, "interval_seconds", json_object_new_double(sample->seconds));
	put(document, "processes", processes(sample));
	put(document, "qps", list(sample, VIEW_QPS, order));
	put(document, "cqs", list(sample, VIEW_CQS, order));
	return document;
}
