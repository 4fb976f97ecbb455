// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A HiSilicon HIP09 adapter on RoCE. */
#include <endian.h>

#include <providers/hns/hns_roce_u.h>
#include <providers/hns/hns_roce_u_hw_v2.h>

#include "model.h"

static void get_context(struct fake_command *cmd)
{
	*(struct hns_roce_ib_alloc_ucontext_resp *)cmd->driver_out =
		(struct hns_roce_ib_alloc_ucontext_resp){
			.qp_tab_size = FAKE_MAX_OBJECTS,
			.srq_tab_size = FAKE_MAX_OBJECTS,
			.cqe_size = sizeof(struct hns_roce_v2_cqe),
			.config = HNS_ROCE_RSP_EXSGE_FLAGS,
			.max_inline_data = 1024,
			.congest_type = HNSDV_QP_CREATE_ENABLE_DCQCN,
		};
}

static void create_ah(struct fake_command *cmd)
{
	struct hns_roce_ib_create_ah_resp *out = cmd->driver_out;

	/* With no address here, the provider would ask the network. */
	out->dmac[0] = 0x02;
}

static uint32_t create_cq(struct fake_command *cmd, struct fake_cq *cq, uint32_t cqe)
{
	const struct hns_roce_ib_create_cq *in = cmd->driver_in;
	struct hns_roce_ib_create_cq_resp *out = cmd->driver_out;

	cq->entries = (void *)(uintptr_t)in->buf_addr;
	cq->entry_size = in->cqe_size;
	cq->depth = cqe;
	out->cap_flags = HNS_ROCE_CQ_FLAG_RECORD_DB;
	return cqe - 1;
}

static void create_qp(struct fake_command *cmd, struct fake_qp *qp)
{
	const struct hns_roce_ib_create_qp *in = cmd->driver_in;
	struct hns_roce_ib_create_qp_resp *out = cmd->driver_out;

	qp->sq.entries = (void *)(uintptr_t)in->buf_addr;
	qp->sq.entry_size = 1 << in->log_sq_stride;
	qp->sq.depth = 1 << in->log_sq_bb_count;
	qp->sq.doorbell = (uint32_t *)(uintptr_t)in->sdb_addr;
	qp->rq.doorbell = (uint32_t *)(uintptr_t)in->db_addr;
	out->cap_flags = HNS_ROCE_QP_CAP_SQ_RECORD_DB | HNS_ROCE_QP_CAP_RQ_RECORD_DB;
}

static bool take_recv(struct fake_queue *queue, struct fake_request *req)
{
	if ((uint16_t)*queue->doorbell == queue->consumed)
		return false;
	req->index = queue->consumed++;
	return true;
}

static bool take_send(struct fake_queue *sq, struct fake_request *req)
{
	const struct hns_roce_rc_sq_wqe *wqe;

	if (!take_recv(sq, req))
		return false;
	/* UD requests have these three fields in the same places. */
	wqe = fake_entry(sq, req->index);
	req->opcode = hr_reg_read(wqe, RCWQE_OPCODE);
	req->signaled = hr_reg_read(wqe, RCWQE_CQE);
	req->length = le32toh(wqe->msg_len);
	return true;
}

static void write_cqe(void *entry, bool odd_lap, const struct fake_qp *qp,
		      const struct fake_request *req, const struct ibv_wc *wc)
{
	struct hns_roce_v2_cqe *cqe = entry;
	uint8_t opcode = req->opcode;

	if (!req->is_send) {
		opcode = wc->wc_flags & IBV_WC_WITH_IMM ? HNS_ROCE_RECV_OP_SEND_WITH_IMM :
							  HNS_ROCE_RECV_OP_SEND;
		cqe->immtdata = htole32(be32toh(wc->imm_data));
		hr_reg_enable(cqe, CQE_S_R);
		hr_reg_write(cqe, CQE_RMT_QPN, wc->src_qp);
		hr_reg_write(cqe, CQE_PORT_TYPE, 1); /* RoCE v2 over IPv4 */
	}
	cqe->byte_cnt = htole32(req->length);
	hr_reg_write(cqe, CQE_OPCODE, opcode);
	hr_reg_write(cqe, CQE_STATUS, fake_syndrome(wc->status));
	hr_reg_write(cqe, CQE_SUB_STATUS, wc->vendor_err);
	hr_reg_write(cqe, CQE_WQE_IDX, req->index);
	hr_reg_write(cqe, CQE_LCL_QPN, qp->qp_num);
	hr_reg_write(cqe, CQE_OWNER, !odd_lap);
}

const struct fake_model fake_hns = {
	.link_layer = IBV_LINK_LAYER_ETHERNET,
	.hw_ver = HNS_ROCE_HW_VER3,
	.max_qp = FAKE_MAX_OBJECTS,
	.get_context = get_context,
	.create_ah = create_ah,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.take_send = take_send,
	.take_recv = take_recv,
	.write_cqe = write_cqe,
};
