// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A ConnectX adapter on InfiniBand. */
#include <endian.h>

#include <infiniband/mlx5dv.h>
#include <rdma/mlx5-abi.h>

#include "model.h"

#define SEGMENT_SIZE 16
#define SEGMENTS_PER_BLOCK (MLX5_SEND_WQE_BB / SEGMENT_SIZE)

static void get_context(struct fake_command *cmd)
{
	const struct mlx5_ib_alloc_ucontext_req_v2 *in = cmd->driver_in;

	*(struct mlx5_ib_alloc_ucontext_resp *)cmd->driver_out =
		(struct mlx5_ib_alloc_ucontext_resp){
			.qp_tab_size = FAKE_MAX_OBJECTS,
			.bf_reg_size = 512,
			.tot_bfregs = in->total_num_bfregs,
			.cache_line_size = 64,
			.max_sq_desc_sz = 1024,
			.max_rq_desc_sz = 512,
			.max_send_wqebb = FAKE_MAX_WR * 2,
			.max_recv_wr = FAKE_MAX_WR,
			.max_srq_recv_wr = FAKE_MAX_WR,
			.num_ports = 1,
			.cqe_version = 1,
		};
}

static uint32_t create_cq(struct fake_command *cmd, struct fake_cq *cq, uint32_t cqe)
{
	const struct mlx5_ib_create_cq *in = cmd->driver_in;

	cq->entries = (void *)(uintptr_t)in->buf_addr;
	cq->entry_size = in->cqe_size;
	cq->depth = cqe + 1;
	return cqe;
}

static void create_qp(struct fake_command *cmd, struct fake_qp *qp)
{
	const struct mlx5_ib_create_qp *in = cmd->driver_in;
	struct mlx5_ib_create_qp_resp *out = cmd->driver_out;
	uint32_t *doorbells = (uint32_t *)(uintptr_t)in->db_addr;
	static unsigned int created;

	qp->user_index = in->uidx;
	qp->rq.doorbell = &doorbells[MLX5_RCV_DBR];
	qp->sq.doorbell = &doorbells[MLX5_SND_DBR];
	qp->sq.entries = (void *)(uintptr_t)in->buf_addr + (in->rq_wqe_count << in->rq_wqe_shift);
	qp->sq.entry_size = MLX5_SEND_WQE_BB;
	qp->sq.depth = in->sq_wqe_count;
	/* The two pages of BlueFlame registers that take no lock, in turn. */
	out->bfreg_index = created++ % 2 ? 28 : 24;
}

static void create_srq(struct fake_command *cmd, struct fake_queue *srq, uint32_t max_sge)
{
	const struct mlx5_ib_create_srq *in = cmd->driver_in;

	srq->entries = (void *)(uintptr_t)in->buf_addr;
	srq->doorbell = (uint32_t *)(uintptr_t)in->db_addr;
	/* An entry is the link and its scatter list, rounded up to a power of two. */
	srq->entry_size = 2 * SEGMENT_SIZE;
	while (srq->entry_size < (1 + max_sge) * SEGMENT_SIZE)
		srq->entry_size *= 2;
}

static bool is_empty(const struct fake_queue *queue)
{
	return (uint16_t)be32toh(*queue->doorbell) == queue->consumed;
}

/* A read is a control segment, a remote address, and then its scatter list. */
static uint32_t read_length(const struct fake_queue *sq, unsigned int segments)
{
	uint32_t length = 0;

	for (unsigned int i = 2; i < segments; i++) {
		const struct mlx5_wqe_data_seg *block =
			fake_entry(sq, sq->consumed + i / SEGMENTS_PER_BLOCK);

		length += be32toh(block[i % SEGMENTS_PER_BLOCK].byte_count);
	}
	return length;
}

static bool take_send(struct fake_queue *sq, struct fake_request *req)
{
	const struct mlx5_wqe_ctrl_seg *ctrl = fake_entry(sq, sq->consumed);
	unsigned int segments;

	if (is_empty(sq))
		return false;
	segments = be32toh(ctrl->qpn_ds) & 0x3f;
	req->index = sq->consumed;
	req->opcode = be32toh(ctrl->opmod_idx_opcode);
	req->signaled = ctrl->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE;
	req->length = req->opcode == MLX5_OPCODE_RDMA_READ ? read_length(sq, segments) : 0;
	sq->consumed += (segments + SEGMENTS_PER_BLOCK - 1) / SEGMENTS_PER_BLOCK;
	return true;
}

static bool take_recv(struct fake_queue *rq, struct fake_request *req)
{
	if (is_empty(rq))
		return false;
	req->index = rq->consumed++;
	return true;
}

static bool take_srq_recv(struct fake_queue *srq, struct fake_request *req)
{
	const struct mlx5_wqe_srq_next_seg *link =
		srq->entries + (size_t)srq->next * srq->entry_size;

	if (is_empty(srq))
		return false;
	req->index = srq->next;
	srq->next = be16toh(link->next_wqe_index);
	srq->consumed++;
	return true;
}

static void write_cqe(void *entry, bool odd_lap, const struct fake_qp *qp,
		      const struct fake_request *req, const struct ibv_wc *wc)
{
	struct mlx5_err_cqe *error = entry;
	struct mlx5_cqe64 *cqe = entry;
	uint8_t kind = MLX5_CQE_REQ;

	cqe->srqn_uidx = htobe32(qp->user_index);
	cqe->sop_drop_qpn = htobe32((uint32_t)req->opcode << 24 | qp->qp_num);
	cqe->wqe_counter = htobe16(req->index);
	cqe->byte_cnt = htobe32(req->length);
	if (wc->status) {
		kind = req->is_send ? MLX5_CQE_REQ_ERR : MLX5_CQE_RESP_ERR;
		error->syndrome = fake_syndrome(wc->status);
		error->vendor_err_synd = wc->vendor_err;
	} else if (!req->is_send) {
		kind = wc->wc_flags & IBV_WC_WITH_IMM ? MLX5_CQE_RESP_SEND_IMM : MLX5_CQE_RESP_SEND;
		cqe->imm_inval_pkey = wc->imm_data;
		cqe->flags_rqpn = htobe32(wc->src_qp);
		cqe->slid = htobe16(wc->slid);
	}
	cqe->op_own = kind << 4 | odd_lap;
}

const struct fake_model fake_mlx5 = {
	.link_layer = IBV_LINK_LAYER_INFINIBAND,
	.max_qp = FAKE_MAX_OBJECTS,
	.get_context = get_context,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.create_srq = create_srq,
	.take_send = take_send,
	.take_recv = take_recv,
	.take_srq_recv = take_srq_recv,
	.write_cqe = write_cqe,
};
