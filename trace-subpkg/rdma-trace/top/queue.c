// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <trace-subpkg/abi/lid.h>

#include "queue.h"
#include "catalogue/catalogue.h"

#define BOTH(lanes, member) ((lanes)[LANE_OWNED].member + (lanes)[LANE_SHARED].member)

/* The counters move while they are copied, so a difference may come out below 0. */
static int64_t at_least_zero(uint64_t difference)
{
	return difference > INT64_MAX ? 0 : (int64_t)difference;
}

/* A QP with no awaited send is not stalled. For any other that takes a second sample. */
static void set_awaited(struct queue *queue, int64_t awaited)
{
	queue->awaited_sends = awaited;
	queue->stalled_seconds = awaited ? UNKNOWN : 0;
}

/* A completion also retires the unsignalled requests before it. */
static void decode_outstanding_sends(struct queue *queue, const struct qp_counters *qp)
{
	uint64_t signalled = BOTH(qp->send, signalled), requests = BOTH(qp->send, requests);
	uint64_t done = queue->completed_sends + qp->abandoned_sends;
	int64_t awaited = at_least_zero(signalled - done);
	int64_t known = UNKNOWN;

	/* After a late start this is a lower bound, so 0 says nothing. */
	if (qp->is_late && !awaited)
		return;
	if (requests == signalled || qp->is_late)
		known = awaited;
	else if (done == qp->signalled_at_reset)
		known = at_least_zero(requests - qp->requests_at_reset);
	else if (awaited < COUNTERS_MARKS && !qp->send[LANE_SHARED].requests)
		known = (int32_t)((uint32_t)requests - qp->marks[done % COUNTERS_MARKS]);

	set_awaited(queue, awaited);
	queue->awaited_is_counted = true;
	queue->outstanding_is_exact = known >= awaited && !qp->is_late;
	queue->outstanding_sends = MAX(known, awaited);
}

static void set_peer(struct queue *queue, int32_t qp_num, int32_t lid, const uint8_t *gid)
{
	static const struct in6_addr no_gid;

	queue->peer_qp_num = MAX(qp_num, UNKNOWN);
	queue->peer_lid = peer_lid(lid, UNKNOWN);
	if (memcmp(gid, &no_gid, sizeof(no_gid)) != 0)
		inet_ntop(AF_INET6, gid, queue->peer_gid, sizeof(queue->peer_gid));
}

static void decode_qp(struct queue *queue, const struct qp_counters *qp)
{
	queue->qp_type = qp->qp_type;
	queue->state = qp->state;
	set_peer(queue, qp->peer_qp_num, qp->peer_lid, qp->peer_gid);

	for (int i = 0; i < COUNTERS_OPCODES; i++) {
		queue->by_opcode[i].requests = BOTH(qp->sent, by_opcode[i].requests);
		queue->by_opcode[i].bytes = BOTH(qp->sent, by_opcode[i].bytes);
		queue->sent.requests += queue->by_opcode[i].requests;
		queue->sent.bytes += queue->by_opcode[i].bytes;
	}
	queue->posted_receives = qp->posted_receives[LANE_OWNED] + qp->posted_receives[LANE_SHARED];
	queue->completed_sends = BOTH(qp->completed, sends);
	queue->received.requests = BOTH(qp->completed, receives);
	queue->received.bytes = BOTH(qp->completed, received_bytes);
	queue->completions = queue->completed_sends + queue->received.requests + queue->error_count;

	/* A send is timed by its place in the queue, which is not known after a late start. */
	for (int i = 0; i < COUNTERS_BUCKETS && !qp->is_late; i++) {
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

static void queue_init(struct queue *queue, enum slot_kind kind, int64_t id, uint32_t number,
		       const char *dev)
{
	*queue = (struct queue){
		.kind = kind,
		.id = id,
		.number = number,
		.unpolled = UNKNOWN,
		.outstanding_sends = UNKNOWN,
		.awaited_sends = UNKNOWN,
		.outstanding_receives = UNKNOWN,
		.send_rate = UNKNOWN,
		.send_byte_rate = UNKNOWN,
		.receive_rate = UNKNOWN,
		.receive_byte_rate = UNKNOWN,
		.stalled_seconds = kind == SLOT_QP ? UNKNOWN : 0,
	};
	memcpy(queue->dev, dev, sizeof(queue->dev) - 1);
}

bool queue_decode(struct queue *queue, const struct counters_slot *slot)
{
	if (slot->kind != SLOT_QP && slot->kind != SLOT_CQ)
		return false;
	queue_init(queue, slot->kind, slot->id, slot->number, slot->dev);
	queue->is_counted = true;
	queue->errors = slot->errors;
	for (int i = 1; i < COUNTERS_STATUSES; i++)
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

void queue_from_seen(struct queue *queue, const struct seen_queue *seen)
{
	const struct qp_setup *setup = &seen->setup;

	queue_init(queue, seen->kind, seen->id, seen->number, seen->dev);
	queue->size = seen->size;
	queue->qp_type = setup->type;
	queue->state = setup->state;
	set_peer(queue, setup->peer_qp_num, setup->peer_lid, setup->peer_gid);
}

static void forget_outstanding(struct queue *queue)
{
	set_awaited(queue, UNKNOWN);
	queue->outstanding_sends = queue->outstanding_receives = UNKNOWN;
	queue->outstanding_is_exact = queue->awaited_is_counted = false;
}

void queue_distrust_counters(struct queue *queue)
{
	queue->is_counted = false;
	queue->errors = (struct counted_errors){};
	queue->error_count = queue->latency_samples = 0;
	memset(queue->latency, 0, sizeof(queue->latency));
	if (queue->kind == SLOT_QP)
		forget_outstanding(queue);
}

void queue_add_depths(struct queue *queue, const struct qp_depths *depths)
{
	if (depths->bypasses_verbs && !queue->sent.requests && !queue->completions) {
		queue_distrust_counters(queue);
		queue->is_sampled = depths->is_sampled && queue->kind == SLOT_QP;
	}
	if (queue->kind == SLOT_CQ) {
		queue->unpolled = MAX(depths->sends, UNKNOWN);
		return;
	}
	if (queue->is_sampled)
		queue->sent = (struct totals){ depths->requests, depths->bytes };
	if (depths->target.qp_num >= 0)
		set_peer(queue, depths->target.qp_num, depths->target.lid, depths->target.gid);
	if (depths->sends < 0)
		return;
	queue->has_send_mark = true;
	queue->send_mark = depths->mark;
	if (!queue->awaited_is_counted)
		set_awaited(queue, MAX(depths->awaited, UNKNOWN));
	if (!queue->outstanding_is_exact) {
		queue->outstanding_is_exact = depths->sends_are_exact;
		queue->outstanding_sends = depths->sends_are_exact ?
						   depths->sends :
						   MAX(depths->sends, queue->outstanding_sends);
	}
	if (queue->outstanding_receives == UNKNOWN)
		queue->outstanding_receives = MAX(depths->receives, UNKNOWN);
}

static double stalled_seconds(const struct queue *now, const struct queue *before, double seconds)
{
	bool by_counters = now->awaited_is_counted && before->awaited_is_counted;
	bool by_marks = !by_counters && now->has_send_mark && before->has_send_mark;

	if (!now->awaited_sends || !before->awaited_sends)
		return 0;
	if (now->completed_sends != before->completed_sends ||
	    (by_counters && now->error_count != before->error_count) ||
	    (by_marks && now->send_mark != before->send_mark))
		return 0;
	if (now->awaited_sends < 0 || before->awaited_sends < 0 || !(by_counters || by_marks))
		return UNKNOWN;
	return MAX(before->stalled_seconds, 0) + seconds;
}

void queue_compare(struct queue *queue, const struct queue *before)
{
	double seconds = (double)MAX(queue->taken_us - before->taken_us, 1) / G_USEC_PER_SEC;

	if (queue->kind == SLOT_QP)
		queue->stalled_seconds = stalled_seconds(queue, before, seconds);
	if (!queue->is_counted && !(queue->is_sampled && before->is_sampled))
		return;
#define RATE(member) ((double)at_least_zero(queue->member - before->member) / seconds)
	queue->send_rate = RATE(sent.requests);
	queue->send_byte_rate = RATE(sent.bytes);
	if (!queue->is_counted)
		return;
	queue->receive_rate = RATE(received.requests);
	queue->receive_byte_rate = RATE(received.bytes);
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
