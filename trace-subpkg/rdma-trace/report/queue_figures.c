// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The entries of QPs and shared queues. A figure whose events were not recorded is null. */
#include <inttypes.h>

#include <trace-subpkg/abi/lid.h>

#include "figures.h"
#include "model/join.h"

char *label_or_number(enum event_id id, const struct field_name *name, int64_t value)
{
	const char *label = field_label(name->in[id], value);

	return label ? g_strdup(label) : g_strdup_printf("%" PRId64, value);
}

static struct json_object *histogram(const struct latency *latency)
{
	struct json_object *array = json_object_new_array();
	uint64_t bins[LATENCY_BINS];

	latency_histogram(latency, bins);
	for (int bin = 0; bin < LATENCY_BINS; bin++) {
		struct json_object *entry;

		if (!bins[bin])
			continue;
		entry = json_object_new_object();
		put(entry, "below_ns", json_object_new_uint64(UINT64_C(1) << bin));
		put_count(entry, "count", bins[bin]);
		json_object_array_add(array, entry);
	}
	return array;
}

struct json_object *latency_figures(const struct latency *latency)
{
	struct json_object *object;

	if (!latency->count)
		return NULL;
	object = json_object_new_object();
	put_count(object, "count", latency->count);
	put_count(object, "min_ns", latency->min);
	put_count(object, "mean_ns", (int64_t)(latency->sum / (double)latency->count));
	put_count(object, "p50_ns", latency_percentile(latency, 500));
	put_count(object, "p90_ns", latency_percentile(latency, 900));
	put_count(object, "p99_ns", latency_percentile(latency, 990));
	put_count(object, "p999_ns", latency_percentile(latency, 999));
	put_count(object, "max_ns", latency->max);
	put(object, "histogram", histogram(latency));
	return object;
}

static void put_if(struct json_object *object, const char *key, bool observed, uint64_t count)
{
	put(object, key, observed || count ? json_object_new_uint64(count) : NULL);
}

static struct json_object *queue_figures(const struct queue *queue, enum event_id post,
					 enum event_id refusal)
{
	const bool *recorded = queue->owner->source->recorded;
	bool is_sampled = queue->owner->kind == OBJECT_QP ?
				  AS(qp, queue->owner)->is_sampled :
				  queue->owner->is_direct && !queue->posted;
	bool posts = is_sampled ? queue->direction == SEND && queue->owner->sample : recorded[post];
	bool known = !is_sampled && posts && recorded[EV(completion)] && queue->backlog.was_known;
	int64_t peak = known ? (int64_t)queue->peak_depth : RDMA_ABSENT;
	struct json_object *object = json_object_new_object();

	put_count(object, "size", queue->capacity ?: RDMA_ABSENT);
	put_if(object, "posted", posts, queue->posted);
	put_if(object, "refused", recorded[refusal] && !is_sampled, queue->refused);
	/* A request leaves the queue when it completes, but the trace sees that only at the poll. */
	put_count(object, "peak_depth", queue->capacity > 0 ? MIN(peak, queue->capacity) : peak);
	put_count(object, "peak_outstanding", peak);
	put(object, "latency", latency_figures(&queue->latency));
	return object;
}

static struct json_object *counts_by_label(const uint64_t *slots, int count, enum event_id id,
					   const struct field_name *field)
{
	struct json_object *object;

	if (!slots)
		return NULL;
	object = json_object_new_object();
	for (int i = 0; i < count; i++) {
		g_autofree char *label = slots[i] ? label_or_number(id, field, i) : NULL;

		if (label)
			put_count(object, i < count - 1 ? label : "other", slots[i]);
	}
	return object;
}

static struct json_object *or_empty(struct json_object *object, bool observed)
{
	return object || !observed ? object : json_object_new_object();
}

double failed_requests(const struct qp *qp)
{
	double count = 0;

	for (int i = 0; qp->errors && i < STATUS_SLOTS; i++)
		count += (double)qp->errors[i];
	return count;
}

static struct json_object *peer_figures(const struct qp *qp)
{
	const struct connection *connection = NULL;
	struct json_object *object;

	for (guint i = 0; i < qp->connections->len; i++)
		if (attributes(qp->connections->pdata[i])->dest_qp_num != RDMA_ABSENT)
			connection = qp->connections->pdata[i];
	if (!connection)
		return NULL;
	object = json_object_new_object();
	put_count(object, "qp_num", attributes(connection)->dest_qp_num);
	put_text(object, "gid", attributes(connection)->dgid);
	put_count(object, "lid",
		  peer_lid(attributes(connection)->dlid, attributes(connection)->sgid_type));
	put(object, "traced", json_object_new_boolean(connection->peer != NULL));
	put_process(object, connection->peer ? connection->peer->qp->object.process : NULL);
	return object;
}

static struct json_object *object_figures(const struct object *of, const char *device)
{
	struct json_object *object = json_object_new_object();

	put_process(object, of->process);
	put(object, "id", of->id > 0 ? hex_json(of->id) : NULL);
	put_text(object, "device", device);
	put(object, "complete",
	    json_object_new_boolean(created_in_trace(of) && !of->source->incomplete));
	return object;
}

struct json_object *qp_figures(const struct qp *qp)
{
	struct json_object *send =
		queue_figures(&qp->queue[SEND], EV(post_send), EV(post_send_failed));
	struct json_object *recv =
		queue_figures(&qp->queue[RECV], EV(post_recv), EV(post_recv_failed));
	struct json_object *object = object_figures(&qp->object, qp->device);
	g_autofree char *type = label_or_number(EV(create_qp), NUMBER_FIELD(qp_type), qp->type);
	const bool *recorded = qp->object.source->recorded;
	bool posts = recorded[EV(post_send)] && !qp->is_sampled;
	bool completions = recorded[EV(completion)] && !qp->is_sampled;
	bool errors = recorded[EV(completion_failed)];

	put_if(send, "bytes", posts || qp->object.sample, qp->queue[SEND].posted_bytes);
	put_if(send, "completions", completions, qp->completed[SEND]);
	put_if(send, "unsignalled", posts, qp->queue[SEND].unsignalled);
	put(send, "operations",
	    or_empty(counts_by_label(qp->operations, OPCODE_SLOTS, EV(post_send),
				     NUMBER_FIELD(opcode)),
		     posts));
	put_if(recv, "bytes", completions, qp->received_bytes);
	put_if(recv, "completions", completions, qp->completed[RECV]);
	put(recv, "srq", qp->srq ? hex_json(qp->srq->object.id) : NULL);

	put_count(object, "qp_num", qp->number);
	put_text(object, "type", qp->type == RDMA_ABSENT ? NULL : type);
	put(object, "peer", peer_figures(qp));
	put(object, "sampled", json_object_new_boolean(qp->is_sampled));
	put(object, "send", send);
	put(object, "recv", recv);
	put(object, "errors",
	    or_empty(counts_by_label(qp->errors, STATUS_SLOTS, EV(completion_failed),
				     NUMBER_FIELD(status)),
		     errors));
	put_if(object, "flushed", errors && !qp->is_sampled, qp->flushed);
	return object;
}

struct json_object *shared_queue_figures(const struct shared_queue *shared)
{
	struct json_object *object =
		object_figures(&shared->object, TEXT(shared->object.made, dev));
	bool srq = shared->object.kind == OBJECT_SRQ;

	put_text(object, "kind", object_classes[shared->object.kind].key);
	put(object, "recv",
	    queue_figures(&shared->queue, srq ? EV(post_srq_recv) : EV(post_wq_recv),
			  srq ? EV(post_srq_recv_failed) : EV(post_wq_recv_failed)));
	return object;
}
