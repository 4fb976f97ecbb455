// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Uses, on mlx5_0, the verbs that Soft-RoCE refuses. It prints the numbers
 * that it was given as a line of JSON, and destroys its objects once standard
 * input has ended.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include <infiniband/mlx5dv.h>

#include "endpoint.h"

static struct endpoint ep;

static void check(int error, const char *call)
{
	if (error)
		errx(1, "%s returned %d", call, error);
}

static struct ibv_wq *use_wq(bool direct)
{
	struct ibv_wq_init_attr init = {
		.wq_type = IBV_WQT_RQ,
		.max_wr = 16,
		.max_sge = 2,
		.pd = ep.pd,
		.cq = ep.cq,
	};
	struct ibv_wq_attr ready = { .attr_mask = IBV_WQ_ATTR_STATE, .wq_state = IBV_WQS_RDY };
	struct ibv_sge sge = { (uintptr_t)ep.mr->addr, 100, ep.mr->lkey };
	struct ibv_recv_wr *bad, wr = { .wr_id = 9, .sg_list = &sge, .num_sge = 1 };
	struct ibv_wq *wq = endpoint_must(direct ? mlx5dv_create_wq(ep.context, &init, NULL) :
						   ibv_create_wq(ep.context, &init),
					  "WQ");

	check(ibv_modify_wq(wq, &ready), "ibv_modify_wq");
	check(ibv_post_wq_recv(wq, &wr, &bad), "ibv_post_wq_recv");
	return wq;
}

static void change_objects(void)
{
	struct ibv_modify_cq_attr moderation = {
		.attr_mask = IBV_CQ_ATTR_MODERATE,
		.moderate = { .cq_count = 5, .cq_period = 60 },
	};

	check(ibv_modify_cq(ep.cq, &moderation), "ibv_modify_cq");
	check(ibv_rereg_mr(ep.mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, ep.mr->addr, 4096, 0),
	      "ibv_rereg_mr");
}

int main(void)
{
	struct ibv_xrcd_init_attr domain = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = -1,
		.oflags = O_CREAT,
	};
	struct ibv_flow_attr rule = {
		.type = IBV_FLOW_ATTR_SNIFFER,
		.size = sizeof(rule),
		.priority = 2,
		.port = 1,
	};
	struct ibv_wq *wq, *direct_wq;
	struct ibv_xrcd *xrcd;
	struct ibv_flow *flow;
	struct ibv_mr *dmabuf;

	endpoint_open(&ep, ibv_open_device(endpoint_find_device("mlx5_0")),
		      &(struct endpoint_options){ .depth = 16, .datagram = true });
	xrcd = endpoint_must(ibv_open_xrcd(ep.context, &domain), "XRCD");
	flow = endpoint_must(ibv_create_flow(ep.qp, &rule), "flow");
	dmabuf = endpoint_must(
		ibv_reg_dmabuf_mr(ep.pd, 0x1000, 0x2000, 0x51000, 42, IBV_ACCESS_LOCAL_WRITE),
		"dma-buf MR");
	wq = use_wq(false);
	direct_wq = use_wq(true);
	change_objects();
	printf("{\"wq_nums\": [%u, %u], \"addr\": %" PRIuPTR
	       ", \"lkey\": %u, \"dmabuf_lkey\": %u}\n",
	       wq->wq_num, direct_wq->wq_num, (uintptr_t)ep.mr->addr, ep.mr->lkey, dmabuf->lkey);
	fflush(stdout);
	while (getchar() != EOF)
		;

	check(ibv_destroy_wq(wq), "ibv_destroy_wq");
	check(ibv_destroy_wq(direct_wq), "ibv_destroy_wq");
	check(ibv_dereg_mr(dmabuf), "ibv_dereg_mr");
	check(ibv_destroy_flow(flow), "ibv_destroy_flow");
	check(ibv_close_xrcd(xrcd), "ibv_close_xrcd");
	endpoint_close(&ep);
	return ibv_close_device(ep.context);
}
