// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "queue.h"
#include "read/catalogue.h"

#define BOTH(lanes, member) ((lanes)[LANE_OWNED].member + (lanes)[LANE_SHARED].member)

/* The counters move while they are copied, so a difference may come out below 0. */
static int64_t at_least_zero(uint64_t difference)
{
	return difference > INT64_MAX ? 0 : (int64_t)difference;
}

/* A completion also retires the unsignalled requests before it. */
static void decode_outstanding_sends(struct queue *queue, const struct qp_counters *qp)
{
	uint64_t signalled = BOTH(qp->send, signalled), requests = BOTH(qp->send, requests);
	uint64_t done = queue->completed_sends + qp->abandoned_sends;
	int64_t awaited = at_least_zero(signalled - done);
	int64_t known = UNKNOWN;

	if (requests == signalled || qp->is_late)
		known = awaited;
	else if (done == qp->signalled_at_reset)
		known = at_least_zero(requests - qp->requests_at_reset);
	else if (awaited < COUNTERS_MARKS && !qp->send[LANE_SHARED].requests)
		known = (int32_t)((uint32_t)requests - qp->marks[done % COUNTERS_MARKS]);

	queue->awaited_sends = awaited;
	queue->outstanding_is_exact = known >= awaited && !qp->is_late;
	queue->outstanding_sends = MAX(known, awaited);
}

static void decode_qp(struct queue *queue, const struct qp_counters *qp)
{
	static const uint8_t no_gid[sizeof(qp->peer_gid)];
	int i;

	queue->qp_type = qp->qp_type;
	queue->state = qp->state;
	queue->peer_qp_num = MAX(qp->peer_qp_num, UNKNOWN);
	queue->peer_lid = MAX(qp->peer_lid, UNKNOWN);
	if (memcmp(qp->peer_gid, no_gid, sizeof(no_gid)) != 0)
		inet_ntop(AF_INET6, qp->peer_gid, queue->peer_gid, sizeof(queue->peer_gid));

	for (i = 0; i < COUNTERS_OPCODES; i++) {
		queue->by_opcode[i].requests = BOTH(qp->send, by_opcode[i].requests);
		queue->by_opcode[i].bytes = BOTH(qp->send, by_opcode[i].bytes);
		queue->sent.requests += queue->by_opcode[i].requests;
		queue->sent.bytes += queue->by_opcode[i].bytes;
	}
	queue->posted_receives = qp->posted_receives[LANE_OWNED] + qp->posted_receives[LANE_SHARED];
	queue->completed_sends = BOTH(qp->completed, sends);
	queue->received.requests = BOTH(qp->completed, receives);
	queue->received.bytes = BOTH(qp->completed, received_bytes);
	queue->completions = queue->completed_sends + queue->received.requests + queue->error_count;

	/* A send is timed by its place in the queue, which is not known after a late start. */
	for (i = 0; i < COUNTERS_BUCKETS && !qp->is_late; i++) {
		queue->latency[i] = qp->latency[i];
		queue->latency_samples += qp->latency[i];
	}
	queue->latency_sum = qp->is_late ? 0 : qp->latency_sum;

	if (qp->failed || qp->unattributed)
		return;
	decode_outstanding_sends(queue, qp);
	if (!qp->has_srq && !qp->is_late)
		queue->outstanding_receives = at_least_zero(
			queue->posted_receives - queue->received.requests - qp->abandoned_receives);
}

bool queue_decode(struct queue *queue, const struct counters_slot *slot)
{
	int i;

	if (slot->kind != SLOT_QP && slot->kind != SLOT_CQ)
		return false;
	*queue = (struct queue){
		.kind = slot->kind,
		.id = slot->id,
		.number = slot->number,
		.errors = slot->errors,
		.outstanding_sends = UNKNOWN,
		.awaited_sends = UNKNOWN,
		.outstanding_receives = UNKNOWN,
		.send_rate = UNKNOWN,
		.send_byte_rate = UNKNOWN,
		.receive_rate = UNKNOWN,
		.receive_byte_rate = UNKNOWN,
	};
	memcpy(queue->dev, slot->dev, sizeof(queue->dev) - 1);
	for (i = 1; i < COUNTERS_STATUSES; i++)
		queue->error_count += slot->errors.by_status[i];

	if (slot->kind == SLOT_QP) {
		decode_qp(queue, &slot->qp);
	} else {
		queue->size = slot->cq.size;
		queue->completions = BOTH(slot->cq.polled, completions);
		queue->empty_polls = BOTH(slot->cq.polled, empty_polls);
	}
	queue->errors.by_status[0] = at_least_zero(queue->completions - queue->error_count);
	return true;
}

void queue_compare(struct queue *queue, const struct queue *before, double seconds)
{
#define RATE(member) ((double)at_least_zero(queue->member - before->member) / seconds)
	queue->send_rate = RATE(sent.requests);
	queue->send_byte_rate = RATE(sent.bytes);
	queue->receive_rate = RATE(received.requests);
	queue->receive_byte_rate = RATE(received.bytes);

	if (before->awaited_sends > 0 && queue->awaited_sends > 0 &&
	    queue->completed_sends == before->completed_sends)
		queue->stalled_seconds = before->stalled_seconds + seconds;
}

int64_t queue_latency(const struct queue *queue, unsigned int percent)
{
	double wanted = (double)queue->latency_samples * percent / 100, seen = 0;
	int i;

	if (!queue->latency_samples)
		return UNKNOWN;
	for (i = 0; i < COUNTERS_BUCKETS - 1; i++) {
		seen += (double)queue->latency[i];
		if (seen >= wanted)
			break;
	}
	return INT64_C(2) << i;
}

static const char *label(enum event_id event, const char *field, uint32_t value)
{
	const char *name = field_label(event_type_field(event_type(event), field), value);
	char number[sizeof("4294967295")];

	if (name)
		return name;
	/* Hostile memory must not make the strings pile up. */
	if (value > UINT8_MAX)
		return "unknown";
	g_snprintf(number, sizeof(number), "%u", value);
	return g_intern_string(number);
}

const char *opcode_name(unsigned int index)
{
	return index == COUNTERS_OPCODES - 1 ? "other" : label(EV(post_send), "opcode", index);
}

const char *status_name(uint32_t status)
{
	return label(EV(completion), "status", status);
}

const char *qp_type_name(uint32_t type)
{
	return label(EV(create_qp), "qp_type", type);
}

const char *qp_state_name(uint32_t state)
{
	return label(EV(modify_qp), "qp_state", state);
}
