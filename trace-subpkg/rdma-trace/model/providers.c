// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The providers' own events. They are counted only where the verbs' were not recorded. */
#include <string.h>

#include "processes.h"
#include "providers.h"
#include "qps.h"

enum role {
	NO_ROLE,
	POSTS_SEND,
	POSTS_RECV,
	COMPLETES
};

static const struct shape {
	enum role role;
	const struct field_name *device, *qp_num, *length;
	/* For the completion of a receive, if another field has the number then. */
	const struct field_name *recv_qp_num;
} roles[EVENT_COUNT] = {
	[EVENT_rdma_core_rxe_post_send] = { POSTS_SEND, TEXT_FIELD(dev), NUMBER_FIELD(src_qp_num),
					    NUMBER_FIELD(bytes) },
	[EVENT_rdma_core_mlx5_post_send] = { POSTS_SEND, TEXT_FIELD(dev), NUMBER_FIELD(src_qp_num),
					     NUMBER_FIELD(bytes) },
	[EVENT_rdma_core_efa_post_send] = { POSTS_SEND, TEXT_FIELD(dev_name),
					    NUMBER_FIELD(src_qp_num), NUMBER_FIELD(length) },
	[EVENT_rdma_core_efa_post_recv] = { POSTS_RECV, TEXT_FIELD(dev_name),
					    NUMBER_FIELD(qp_num) },
	[EVENT_rdma_core_efa_process_completion] = { COMPLETES, TEXT_FIELD(dev_name),
						     NUMBER_FIELD(src_qp_num), NUMBER_FIELD(length),
						     NUMBER_FIELD(dst_qp_num) },
	[EVENT_rdma_core_hns_post_send] = { POSTS_SEND, TEXT_FIELD(dev_name), NUMBER_FIELD(lqpn),
					    NUMBER_FIELD(msg_len) },
	[EVENT_rdma_core_hns_post_recv] = { POSTS_RECV, TEXT_FIELD(dev_name), NUMBER_FIELD(rqn) },
	[EVENT_rdma_core_hns_poll_cq] = { COMPLETES, TEXT_FIELD(dev_name), NUMBER_FIELD(lqpn),
					  NUMBER_FIELD(byte_len) },
};

static void count_completion(struct qp *qp, const struct event *event, enum direction direction,
			     int64_t length)
{
	int32_t status = NUMBER(event, status);

	if (status == IBV_WC_SUCCESS) {
		qp->completed[direction]++;
		qp->received_bytes += direction == RECV ? length : 0;
	} else if (event->source->recorded[EV(completion_failed)]) {
		return;
	} else if (status == IBV_WC_WR_FLUSH_ERR) {
		qp->flushed++;
	} else {
		qp_count(&qp->errors, STATUS_SLOTS, status);
		process_note_failure(qp->object.process, event);
	}
}

bool providers_feed(struct model *model, const struct event *event)
{
	const struct shape *is = &roles[event->type->id];
	enum direction direction = is->role == POSTS_RECV ? RECV : SEND;
	const struct field_name *number = is->qp_num;
	const char *device;
	int64_t length;
	struct qp *qp;

	if (!is->role)
		return false;
	if (event->source->recorded[EV(post_send)] || event->source->recorded[EV(completion)])
		return true;
	if (NUMBER(event, is_srq) == 1)
		return true;

	if (is->role == COMPLETES && NUMBER(event, opcode) & IBV_WC_RECV) {
		direction = RECV;
		number = is->recv_qp_num ?: number;
	}
	device = text_in(event, is->device);
	length = MAX(number_in(event, is->length), 0);
	qp = qp_numbered(model, event, number_in(event, number), NULL, device);
	if (!*qp->device)
		qp->device = g_intern_string(device);
	qp->from_provider = true;
	qp->object.process->last_seen = qp->object.process->last_progress = event->time;
	if (is->role == COMPLETES) {
		count_completion(qp, event, direction, length);
	} else {
		qp->queue[direction].posted++;
		qp->queue[direction].posted_bytes += length;
	}
	return true;
}
