// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/socket.h>
#include <unistd.h>

#include "side.h"

static void create_queues(struct side *side)
{
	const struct knobs *knobs = &side->knobs;
	struct ibv_srq_init_attr shared = { .attr = { .max_wr = 64, .max_sge = 1 } };
	struct ibv_qp_init_attr_ex init = {
		.qp_type = knobs->type,
		.cap = { .max_send_wr = knobs->depth,
			 .max_recv_wr = 64,
			 .max_send_sge = 1,
			 .max_recv_sge = 1 },
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = side->pd,
	};

	side->cq = must(ibv_create_cq(side->context, knobs->cqe, NULL, NULL, 0));
	init.send_cq = init.recv_cq = side->cq;
	if (knobs->srq)
		init.srq = side->srq = must(ibv_create_srq(side->pd, &shared));
	if (knobs->extended) {
		init.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
		init.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_BIND_MW |
				      IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;
	}
	side->qp = must(ibv_create_qp_ex(side->context, &init));
}

void side_open(struct side *side)
{
	struct ibv_port_attr port;
	const struct knobs *knobs = &side->knobs;
	char *region = side->memory + REGION_SIZE;

	side->context = open_first_device();
	side->pd = must(ibv_alloc_pd(side->context));
	if (knobs->other_pd)
		side->other_pd = must(ibv_alloc_pd(side->context));
	side->mr = must(ibv_reg_mr(side->other_pd ?: side->pd, region, REGION_SIZE,
				   knobs->access | (knobs->window ? IBV_ACCESS_MW_BIND : 0)));
	create_queues(side);
	side->lkey = side->mr->lkey;
	side->own = (struct card){
		.addr = (uintptr_t)region,
		.qp_num = side->qp->qp_num,
		.psn = 1000 + side->qp->qp_num,
		.rkey = side->mr->rkey,
	};
	must(!ibv_query_gid(side->context, 1, knobs->gid_index, &side->own.gid));
	must(!ibv_query_port(side->context, 1, &port));
	side->own.lid = port.lid;
}

bool side_meet(struct side *side)
{
	return send(side->socket, &side->own, sizeof(side->own), MSG_NOSIGNAL) ==
		       sizeof(side->own) &&
	       recv(side->socket, &side->peer, sizeof(side->peer), MSG_WAITALL) ==
		       sizeof(side->peer);
}

static int post_binding(struct side *side, const struct ibv_mw_bind_info *info)
{
	struct ibv_send_wr *bad, wr = { .opcode = IBV_WR_BIND_MW,
					.send_flags = IBV_SEND_SIGNALED,
					.bind_mw = { side->mw, side->own.rkey, *info } };
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(side->qp);

	if (!side->knobs.extended)
		return ibv_post_send(side->qp, &wr, &bad);
	ibv_wr_start(qp);
	qp->wr_flags = wr.send_flags;
	ibv_wr_bind_mw(qp, side->mw, side->own.rkey, info);
	return ibv_wr_complete(qp);
}

static void bind_window(struct side *side)
{
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = { side->mr, side->own.addr, side->knobs.window,
			       IBV_ACCESS_REMOTE_WRITE },
	};

	side->mw = must(ibv_alloc_mw(side->pd, side->knobs.window_type));
	if (side->mw->type == IBV_MW_TYPE_1) {
		must(!ibv_bind_mw(side->qp, side->mw, &bind));
		side->own.rkey = side->mw->rkey;
	} else {
		side->own.rkey = ibv_inc_rkey(side->mw->rkey);
		must(!post_binding(side, &bind.bind_info));
	}
	must(next_completion(side->cq).status == IBV_WC_SUCCESS);
}

void side_invalidate_window(struct side *side)
{
	struct ibv_send_wr *bad, wr = { .opcode = IBV_WR_LOCAL_INV,
					.send_flags = IBV_SEND_SIGNALED,
					.invalidate_rkey = side->own.rkey };

	must(!ibv_post_send(side->qp, &wr, &bad));
	must(next_completion(side->cq).status == IBV_WC_SUCCESS);
}

void side_connect(struct side *side)
{
	const struct knobs *knobs = &side->knobs;
	bool datagram = knobs->type == IBV_QPT_UD, reliable = knobs->type == IBV_QPT_RC;
	const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT |
				 (datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS),
		[IBV_QPS_RTR] =
			(datagram ? 0 :
				    IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN) |
			(reliable ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0),
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN |
				(reliable ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
						    IBV_QP_MAX_QP_RD_ATOMIC :
					    0),
	};
	struct ibv_qp_attr attr = {
		.port_num = 1,
		.qkey = QKEY,
		.qp_access_flags = knobs->qp_access,
		.path_mtu = knobs->mtu,
		.dest_qp_num = side->peer.qp_num + knobs->qpn_skew,
		.rq_psn = side->peer.psn,
		.sq_psn = side->own.psn + knobs->psn_skew,
		.max_dest_rd_atomic = knobs->rd_atomic,
		.max_rd_atomic = knobs->rd_atomic,
		.min_rnr_timer = 20,
		.timeout = knobs->timeout,
		.retry_cnt = knobs->retry,
		.rnr_retry = knobs->rnr_retry,
		.ah_attr = { .grh = { side->peer.gid, .sgid_index = knobs->gid_index,
				      .hop_limit = 3 },
			     .dlid = side->peer.lid,
			     .is_global = 1,
			     .port_num = 1 },
	};

	attr.ah_attr.grh.dgid.raw[15] += knobs->gid_skew;
	for (int state = IBV_QPS_INIT; state <= knobs->state && state <= IBV_QPS_RTS; state++) {
		attr.qp_state = state;
		must(!ibv_modify_qp(side->qp, &attr, IBV_QP_STATE | masks[state]));
	}
	if (datagram)
		side->ah = must(ibv_create_ah(side->pd, &attr.ah_attr));
	if (knobs->window)
		bind_window(side);
}

void side_close(struct side *side)
{
	must(!side->mw || !ibv_dealloc_mw(side->mw));
	must(!side->qp || !ibv_destroy_qp(side->qp));
	must(!side->ah || !ibv_destroy_ah(side->ah));
	must(!side->srq || !ibv_destroy_srq(side->srq));
	must(!side->mr || !ibv_dereg_mr(side->mr));
	must(!ibv_destroy_cq(side->cq));
	must(!side->other_pd || !ibv_dealloc_pd(side->other_pd));
	must(!ibv_dealloc_pd(side->pd));
	must(!ibv_close_device(side->context));
}
