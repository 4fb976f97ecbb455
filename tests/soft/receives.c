// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Receive queues, a QP's own or shared. */
#include <endian.h>
#include <sys/param.h>

#include "adapter.h"

#define MOST_SEGMENTS 32

struct receive {
	uint16_t index;
	size_t count;
	const struct mlx5_wqe_data_seg *list;
	union {
		struct mlx5_wqe_srq_next_seg link;
		struct mlx5_wqe_data_seg segments[MOST_SEGMENTS];
	};
};

static bool take_receive(struct soft_object *qp, struct receive *receive)
{
	struct soft_object *shared = soft_find(qp->qp.srq, SOFT_SRQ);
	struct soft_ring *ring = shared ? &shared->srq.ring : &qp->qp.rq;
	size_t size = MIN(ring->stride, sizeof(receive->segments));

	if (!ring_pending(qp, ring))
		return false;
	receive->index =
		(shared && shared->srq.is_list ? shared->srq.next : ring->done) % ring->depth;
	if (!owner_read(qp, ring->entries + (uint64_t)receive->index * ring->stride,
			receive->segments, size))
		return false;
	/* A shared queue's entry begins with a link, also where the queue is cyclic. */
	receive->list = receive->segments + !!shared;
	receive->count = size / sizeof(*receive->list) - !!shared;
	if (shared)
		shared->srq.next = be16toh(receive->link.next_wqe_index);
	ring->done++;
	return true;
}

uint8_t deliver(struct soft_object *qp, const struct message *message)
{
	uint32_t header = qp->qp.service == SOFT_UD ? sizeof(struct ibv_grh) : 0;
	struct receive receive;
	uint8_t syndrome = 0;

	if (!take_receive(qp, &receive))
		return NO_RECEIVE;
	if (message->data)
		syndrome = scatter(qp, receive.list, receive.count, header, message->data,
				   message->length);
	complete(qp, qp->qp.recv_cq,
		 &(struct mlx5_cqe64){ .slid = htobe16(message->sender->lid),
				       .flags_rqpn = htobe32(soft_number(message->sender)),
				       .imm_inval_pkey = message->immediate,
				       .byte_cnt = htobe32(header + message->length),
				       .wqe_counter = htobe16(receive.index) },
		 message->kind, syndrome, message->is_solicited);
	if (!syndrome)
		return 0;
	return syndrome == MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR ?
		       MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR :
		       MLX5_CQE_SYNDROME_REMOTE_OP_ERR;
}

/* Those of a shared queue stay for the other QPs. */
bool flush_receives(struct soft_object *qp)
{
	struct receive receive;
	bool did_any = false;

	for (; qp->qp.state == IBV_QPS_ERR && !qp->qp.srq && take_receive(qp, &receive);
	     did_any = true)
		complete(qp, qp->qp.recv_cq,
			 &(struct mlx5_cqe64){ .wqe_counter = htobe16(receive.index) },
			 MLX5_CQE_RESP_SEND, MLX5_CQE_SYNDROME_WR_FLUSH_ERR, false);
	return did_any;
}
