// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The adapter: takes requests from the queues and writes their completions. */
#include <errno.h>
#include <string.h>

#include "fake.h"
#include "model.h"

uint8_t fake_syndrome(enum ibv_wc_status status)
{
	switch (status) {
	case IBV_WC_SUCCESS:
		return 0;
	case IBV_WC_LOC_LEN_ERR:
		return 0x01;
	case IBV_WC_LOC_PROT_ERR:
		return 0x04;
	case IBV_WC_WR_FLUSH_ERR:
		return 0x05;
	case IBV_WC_REM_ACCESS_ERR:
		return 0x13;
	case IBV_WC_RETRY_EXC_ERR:
		return 0x15;
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return 0x16;
	default:
		return 0x02; /* IBV_WC_LOC_QP_OP_ERR */
	}
}

static void complete(struct fake_qp *qp, struct fake_cq *cq, const struct fake_request *req,
		     const struct ibv_wc *wc)
{
	void *entry = cq->entries + (cq->produced & (cq->depth - 1)) * cq->entry_size;

	memset(entry, 0, cq->entry_size);
	qp->model->write_cqe(entry, cq->produced & cq->depth, qp, req, wc);
	cq->produced++;
	if (wc->status != IBV_WC_SUCCESS)
		qp->attr.qp_state = qp->attr.cur_qp_state = IBV_QPS_ERR;
}

int fake_execute(struct ibv_qp *ibqp, enum ibv_wc_status status, uint8_t vendor_err)
{
	struct ibv_wc wc = { .status = status, .vendor_err = vendor_err };
	struct fake_qp *qp = fake_object(ibqp->handle);
	struct fake_request req = { .is_send = true };
	int written = 0;

	while (qp->model->take_send(&qp->sq, &req)) {
		if (!req.signaled && !qp->attr.sq_sig_all && !wc.status)
			continue;
		complete(qp, qp->sq.cq, &req, &wc);
		written++;
		if (wc.status)
			wc.status = IBV_WC_WR_FLUSH_ERR;
	}
	return written;
}

int fake_receive(struct ibv_qp *ibqp, const struct ibv_wc *wc)
{
	struct fake_request req = { .length = wc->byte_len };
	struct fake_qp *qp = fake_object(ibqp->handle);
	const struct fake_model *model = qp->model;

	if (ibqp->srq && !model->take_srq_recv)
		return EOPNOTSUPP;
	if (ibqp->srq ? !model->take_srq_recv(fake_object(ibqp->srq->handle), &req) :
			!model->take_recv(&qp->rq, &req))
		return ENOBUFS;
	complete(qp, qp->rq.cq, &req, wc);
	return 0;
}
