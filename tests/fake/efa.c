// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* An Elastic Fabric Adapter. Its rings live in memory that the kernel maps. */
#include <endian.h>
#include <unistd.h>

#include <util/util.h>

#include <providers/efa/efa.h>
#include <rdma/efa-abi.h>

#include "model.h"

static void get_context(struct fake_command *cmd)
{
	*(struct efa_ibv_alloc_ucontext_resp *)cmd->driver_out =
		(struct efa_ibv_alloc_ucontext_resp){
			.cmds_supp_udata_mask = EFA_USER_CMDS_SUPP_UDATA_QUERY_DEVICE |
						EFA_USER_CMDS_SUPP_UDATA_CREATE_AH,
			.sub_cqs_per_cq = 1,
			.inline_buf_size = EFA_IO_TX_DESC_INLINE_MAX_SIZE,
			.max_llq_size = FAKE_MAX_WR * sizeof(struct efa_io_tx_wqe),
		};
}

static void query_device(struct fake_command *cmd)
{
	*(struct efa_ibv_ex_query_device_resp *)cmd->driver_out =
		(struct efa_ibv_ex_query_device_resp){
			.max_sq_wr = FAKE_MAX_WR,
			.max_rq_wr = FAKE_MAX_WR * 8,
			.max_sq_sge = EFA_IO_TX_DESC_NUM_BUFS,
			.max_rq_sge = FAKE_MAX_SGE,
			.max_rdma_size = 1 << 30,
			.device_caps =
				EFA_QUERY_DEVICE_CAPS_RDMA_READ | EFA_QUERY_DEVICE_CAPS_RDMA_WRITE,
		};
}

static void create_ah(struct fake_command *cmd)
{
	struct efa_ibv_create_ah_resp *out = cmd->driver_out;

	out->efa_address_handle = cmd->handle;
}

static uint32_t create_cq(struct fake_command *cmd, struct fake_cq *cq, uint32_t cqe)
{
	const struct efa_ibv_create_cq *in = cmd->driver_in;
	struct efa_ibv_create_cq_resp *out = cmd->driver_out;

	cq->entry_size = in->cq_entry_size;
	cq->depth = cqe;
	out->q_mmap_size = (size_t)cqe * cq->entry_size;
	cq->entries = fake_mappable(out->q_mmap_size, &out->q_mmap_key);
	out->comp_mask = EFA_CREATE_CQ_RESP_DB_OFF;
	return cqe;
}

static void create_qp(struct fake_command *cmd, struct fake_qp *qp)
{
	const struct efa_ibv_create_qp *in = cmd->driver_in;
	struct efa_ibv_create_qp_resp *out = cmd->driver_out;

	qp->sq.depth = qp->attr.max_send_wr;
	qp->sq.entry_size = in->sq_ring_size / qp->sq.depth;
	qp->sq.entries = fake_mappable(in->sq_ring_size, &out->llq_desc_mmap_key);
	qp->sq.doorbell = fake_mappable(getpagesize(), &out->sq_db_mmap_key);

	qp->rq.entry_size = sizeof(struct efa_io_rx_desc);
	qp->rq.depth = in->rq_ring_size / qp->rq.entry_size;
	out->rq_mmap_size = in->rq_ring_size;
	qp->rq.entries = fake_mappable(in->rq_ring_size, &out->rq_mmap_key);
	qp->rq.doorbell = fake_mappable(getpagesize(), &out->rq_db_mmap_key);
}

static const void *take(struct fake_queue *queue)
{
	if ((uint16_t)le32toh(*queue->doorbell) == queue->consumed)
		return NULL;
	return fake_entry(queue, queue->consumed++);
}

static bool take_send(struct fake_queue *sq, struct fake_request *req)
{
	const struct efa_io_tx_meta_desc *meta = take(sq);

	if (!meta)
		return false;
	req->index = meta->req_id;
	req->opcode = EFA_GET(&meta->ctrl1, EFA_IO_TX_META_DESC_OP_TYPE);
	req->signaled = true;
	return true;
}

static bool take_recv(struct fake_queue *rq, struct fake_request *req)
{
	const struct efa_io_rx_desc *desc = take(rq);

	if (!desc)
		return false;
	req->index = desc->req_id;
	/* A request has a descriptor for each scatter entry. */
	while (desc && !EFA_GET(&desc->lkey_ctrl, EFA_IO_RX_DESC_LAST))
		desc = take(rq);
	return true;
}

static uint8_t efa_status(enum ibv_wc_status status)
{
	switch (status) {
	case IBV_WC_SUCCESS:
		return EFA_IO_COMP_STATUS_OK;
	case IBV_WC_WR_FLUSH_ERR:
		return EFA_IO_COMP_STATUS_FLUSHED;
	case IBV_WC_LOC_LEN_ERR:
		return EFA_IO_COMP_STATUS_LOCAL_ERROR_BAD_LENGTH;
	case IBV_WC_LOC_PROT_ERR:
		return EFA_IO_COMP_STATUS_LOCAL_ERROR_INVALID_LKEY;
	case IBV_WC_REM_ACCESS_ERR:
		return EFA_IO_COMP_STATUS_REMOTE_ERROR_BAD_ADDRESS;
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return EFA_IO_COMP_STATUS_REMOTE_ERROR_RNR;
	default:
		return EFA_IO_COMP_STATUS_LOCAL_ERROR_QP_INTERNAL_ERROR;
	}
}

static void write_cqe(void *entry, bool odd_lap, const struct fake_qp *qp,
		      const struct fake_request *req, const struct ibv_wc *wc)
{
	struct efa_io_rx_cdesc *cqe = entry;
	uint8_t *flags = &cqe->common.flags;

	cqe->common.req_id = req->index;
	cqe->common.status = wc->status && wc->vendor_err ? wc->vendor_err : efa_status(wc->status);
	cqe->common.qp_num = qp->qp_num;
	if (!req->is_send) {
		cqe->length = req->length;
		cqe->ah = wc->slid;
		cqe->src_qp_num = wc->src_qp;
		cqe->imm = be32toh(wc->imm_data);
	}
	EFA_SET(flags, EFA_IO_CDESC_COMMON_Q_TYPE,
		req->is_send ? EFA_IO_SEND_QUEUE : EFA_IO_RECV_QUEUE);
	EFA_SET(flags, EFA_IO_CDESC_COMMON_OP_TYPE, req->opcode);
	EFA_SET(flags, EFA_IO_CDESC_COMMON_HAS_IMM, !!(wc->wc_flags & IBV_WC_WITH_IMM));
	EFA_SET(flags, EFA_IO_CDESC_COMMON_PHASE, !odd_lap);
}

const struct fake_model fake_efa = {
	.link_layer = IBV_LINK_LAYER_UNSPECIFIED,
	.max_qp = 1 << 16,
	/* EFA reports its real MTU here. */
	.max_msg_sz = 8928,
	.get_context = get_context,
	.query_device = query_device,
	.create_ah = create_ah,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.take_send = take_send,
	.take_recv = take_recv,
	.write_cqe = write_cqe,
};
