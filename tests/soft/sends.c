// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Send queues: what each request does at its target, and how long it is retried. */
#include <endian.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "adapter.h"

#define SYNDROME(name) MLX5_CQE_SYNDROME_##name##_ERR
#define SEGMENT sizeof(struct mlx5_wqe_data_seg)
#define MOST_SEGMENTS 63
#define FOR_EVER 7
/* An address vector has these unless it is extended. */
#define SHORT_VECTOR 16

struct request {
	union {
		struct mlx5_wqe_ctrl_seg control;
		uint8_t bytes[(MOST_SEGMENTS + 1) * SEGMENT];
	};
	uint8_t opcode;
	uint32_t blocks, length;
	/* The segments that are still to be read. */
	const uint8_t *next, *end;
	uint32_t target;
	uint16_t lid;
	const struct mlx5_wqe_raddr_seg *remote;
};

static uint8_t *payload;

static bool fetch(const struct soft_object *qp, struct request *r)
{
	const struct soft_ring *sq = &qp->qp.sq;

	r->blocks = 1;
	for (uint32_t i = 0; i < r->blocks; i++) {
		if (!owner_read(qp,
				sq->entries + (uint64_t)((sq->done + i) % sq->depth) * sq->stride,
				r->bytes + (size_t)i * sq->stride, sq->stride))
			return false;
		r->end = r->bytes + (be32toh(r->control.qpn_ds) & MOST_SEGMENTS) * SEGMENT;
		r->blocks = MAX(howmany(r->end - r->bytes, sq->stride), 1);
	}
	r->opcode = be32toh(r->control.opmod_idx_opcode);
	r->next = r->bytes + sizeof(r->control);
	r->target = qp->qp.peer;
	r->lid = qp->qp.peer_lid;
	r->length = 0;
	return true;
}

static void read_address_vector(struct request *r)
{
	const struct mlx5_wqe_av *vector = (const void *)r->next;
	uint32_t word = be32toh(vector->dqp_dct);

	r->target = word & 0xffffff;
	r->lid = be16toh(vector->rlid);
	r->next += word & MLX5_EXTENDED_UD_AV ? sizeof(*vector) : SHORT_VECTOR;
}

/* Adds up the request's length. Unless it is a read, its data goes to the payload. */
static uint8_t gather(const struct soft_object *qp, struct request *r)
{
	for (const uint8_t *at = r->next; at < r->end;) {
		const struct mlx5_wqe_data_seg *segment = (const void *)at;
		uint32_t word = be32toh(segment->byte_count), size = word & ~MLX5_INLINE_SEG;
		uint64_t address;

		if (size > (1U << SOFT_MOST_MESSAGE_LOG) - r->length)
			return SYNDROME(LOCAL_LENGTH);
		if (word & MLX5_INLINE_SEG) {
			if (sizeof(word) + size > (size_t)(r->end - at))
				return SYNDROME(LOCAL_QP_OP);
			memcpy(payload + r->length, at + sizeof(word), size);
		} else if (size && r->opcode != MLX5_OPCODE_RDMA_READ) {
			address = key_address(qp, be32toh(segment->lkey), be64toh(segment->addr),
					      size, 0);
			if (!address || !owner_read(qp, address, payload + r->length, size))
				return SYNDROME(LOCAL_PROT);
		}
		at += word & MLX5_INLINE_SEG ? roundup(sizeof(word) + size, SEGMENT) : SEGMENT;
		r->length += size;
	}
	return 0;
}

/* The QP that would answer, or NULL. Without the way back, a reliable request has no effect here. */
static struct soft_object *target_of(const struct soft_object *qp, const struct request *r)
{
	struct soft_object *target = soft_find(r->target, SOFT_QP);
	enum soft_service service = qp->qp.service;
	const struct soft_object *cq = target ? soft_find(target->qp.recv_cq, SOFT_CQ) : NULL;
	uint8_t byte;

	/* The read shows whether its process still lives. */
	if (!cq || target->lid != r->lid || !owner_read(cq, cq->cq.ring.doorbell, &byte, 1) ||
	    target->qp.service != (service == SOFT_DCI ? SOFT_DCT : service) ||
	    target->qp.pkey_index != qp->qp.pkey_index ||
	    (target->qp.state != IBV_QPS_RTR && target->qp.state != IBV_QPS_RTS) ||
	    (service == SOFT_RC && target->qp.peer != soft_number(qp)))
		return NULL;
	return soft_table->drops[qp->lid][target->lid] ||
			       (service != SOFT_UD && soft_table->drops[target->lid][qp->lid]) ?
		       NULL :
		       target;
}

/* No key is checked for no bytes. */
static uint8_t access_remotely(const struct soft_object *qp, const struct soft_object *target,
			       const struct request *r)
{
	bool reads = r->opcode == MLX5_OPCODE_RDMA_READ;
	uint64_t address;

	if (!r->length)
		return 0;
	address = key_address(target, be32toh(r->remote->rkey), be64toh(r->remote->raddr),
			      r->length, reads ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE);
	if (!address || !(reads ? owner_read(target, address, payload, r->length) :
				  owner_write(target, address, payload, r->length)))
		return SYNDROME(REMOTE_ACCESS);
	return reads ? scatter(qp, (const void *)r->next, (r->end - r->next) / SEGMENT, 0, payload,
			       r->length) :
		       0;
}

static uint8_t act(const struct soft_object *qp, struct soft_object *target,
		   const struct request *r)
{
	struct message message = { qp,
				   MLX5_CQE_RESP_WR_IMM,
				   r->control.fm_ce_se & MLX5_WQE_CTRL_SOLICITED,
				   r->control.imm,
				   NULL,
				   r->length };
	uint8_t outcome;

	if (r->remote) {
		outcome = access_remotely(qp, target, r);
		if (outcome || r->opcode != MLX5_OPCODE_RDMA_WRITE_IMM)
			return outcome;
	} else {
		message.kind =
			r->opcode == MLX5_OPCODE_SEND ? MLX5_CQE_RESP_SEND : MLX5_CQE_RESP_SEND_IMM;
		message.data = payload;
	}
	return deliver(target, &message);
}

/* Returns the syndrome once the request has waited so long for the same reason, and else -1. */
static int retry(struct soft_qp *qp, uint8_t syndrome, int64_t limit)
{
	struct timespec clock;
	int64_t now;

	clock_gettime(CLOCK_MONOTONIC, &clock);
	now = clock.tv_sec * INT64_C(1000000000) + clock.tv_nsec;
	if (qp->waits_for != syndrome) {
		qp->waits_for = syndrome;
		qp->waits_since = now;
	}
	return now - qp->waits_since >= limit ? syndrome : -1;
}

/* Near enough to InfiniBand's table: it doubles at each second code, and 0 is the longest. */
static int64_t rnr_wait(uint8_t code)
{
	return INT64_C(10000) << (code ?: 32) / 2;
}

/* Returns 0, a syndrome, or -1 if the request is to be tried again. */
static int execute(struct soft_object *object, struct request *r)
{
	struct soft_qp *qp = &object->qp;
	bool is_remote = r->opcode == MLX5_OPCODE_RDMA_WRITE ||
			 r->opcode == MLX5_OPCODE_RDMA_READ ||
			 r->opcode == MLX5_OPCODE_RDMA_WRITE_IMM;
	struct soft_object *target;
	uint8_t outcome;

	if (qp->state == IBV_QPS_ERR)
		return SYNDROME(WR_FLUSH);
	if (r->opcode == MLX5_OPCODE_NOP)
		return 0;
	if (is_remote ? qp->service == SOFT_UD :
			r->opcode != MLX5_OPCODE_SEND && r->opcode != MLX5_OPCODE_SEND_IMM)
		return SYNDROME(LOCAL_QP_OP);
	if (qp->service != SOFT_RC)
		read_address_vector(r);
	r->remote = is_remote ? (const void *)r->next : NULL;
	r->next += is_remote ? sizeof(*r->remote) : 0;
	outcome = gather(object, r);
	if (outcome)
		return outcome;
	target = target_of(object, r);
	outcome = target ? act(object, target, r) : 0;
	if (qp->service == SOFT_UD)
		return 0;
	if (!target)
		return retry(qp, SYNDROME(TRANSPORT_RETRY_EXC),
			     qp->timeout ?
				     (qp->retry_count + 1) * (INT64_C(4096) << qp->timeout % 32) :
				     INT64_MAX);
	if (outcome == NO_RECEIVE)
		return retry(qp, SYNDROME(RNR_RETRY_EXC),
			     qp->rnr_retry < FOR_EVER ?
				     qp->rnr_retry * rnr_wait(target->qp.min_rnr_timer % 32) :
				     INT64_MAX);
	/* An RC responder that has refused a request fails too. A DCT goes on. */
	if (qp->service == SOFT_RC && outcome >= SYNDROME(REMOTE_INVAL_REQ))
		target->qp.state = IBV_QPS_ERR;
	return outcome;
}

bool execute_sends(struct soft_object *object)
{
	struct soft_qp *qp = &object->qp;
	int pending = qp->state >= IBV_QPS_RTS ? ring_pending(object, &qp->sq) : 0;
	uint32_t before = qp->sq.done;
	struct request r;
	int outcome;

	payload = payload ?: malloc(1 << SOFT_MOST_MESSAGE_LOG);
	if (!payload)
		err(2, "room for a message");
	for (; pending > 0 && fetch(object, &r) && (outcome = execute(object, &r)) >= 0;
	     pending -= (int)r.blocks) {
		if (outcome)
			qp->state = IBV_QPS_ERR;
		if (outcome || r.control.fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE)
			complete(object, qp->send_cq,
				 &(struct mlx5_cqe64){ .byte_cnt = htobe32(r.length),
						       .sop_drop_qpn =
							       htobe32((uint32_t)r.opcode << 24),
						       .wqe_counter = htobe16(qp->sq.done) },
				 MLX5_CQE_REQ, outcome, false);
		qp->sq.done += r.blocks;
		qp->waits_for = 0;
	}
	return qp->sq.done != before;
}
