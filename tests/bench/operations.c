// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>

#include "fake.h"
#include "operations.h"

/* They are there if libfake-rdma is preloaded. A real device needs neither. */
#pragma weak fake_execute
#pragma weak fake_receive

#ifdef WITH_BARE_TRACEPOINTS
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bare_events.h"
#define BARE(event, w) lttng_ust_tracepoint(bare, event, w)
#else
#define BARE(event, w)
#endif

#define MESSAGE_SIZE 64

static bool post_send(struct worker *w)
{
	struct ibv_send_wr *bad;

	BARE(post_send, w);
	return !ibv_post_send(w->ep.qp, &w->send, &bad);
}

static bool post_recv(struct worker *w)
{
	struct ibv_recv_wr *bad;

	BARE(post_recv, w);
	return !ibv_post_recv(w->ep.qp, &w->recv, &bad);
}

static bool wr_calls(struct worker *w)
{
	struct ibv_qp_ex *qp = w->ep.qp_ex;

	ibv_wr_start(qp);
	qp->wr_id = w->send.wr_id;
	qp->wr_flags = IBV_SEND_SIGNALED;
	if (w->ep.ah)
		ibv_wr_send(qp);
	else
		ibv_wr_rdma_write(qp, w->ep.mr->rkey, w->sge.addr);
	ibv_wr_set_sge(qp, w->sge.lkey, w->sge.addr, MESSAGE_SIZE);
	if (w->ep.ah)
		ibv_wr_set_ud_addr(qp, w->ep.ah, w->ep.qp->qp_num, ENDPOINT_QKEY);
	BARE(post_send, w);
	return !ibv_wr_complete(qp);
}

static bool poll_cq(struct worker *w)
{
	BARE(completion, w);
	return ibv_poll_cq(w->ep.cq, 1, &w->wc) == 1;
}

static bool poll_cq_empty(struct worker *w)
{
	return ibv_poll_cq(w->ep.cq, 1, &w->wc) == 0;
}

static bool start_poll(struct worker *w)
{
	if (ibv_start_poll(w->ep.cq_ex, &(struct ibv_poll_cq_attr){}))
		return false;
	BARE(completion, w);
	ibv_end_poll(w->ep.cq_ex);
	return true;
}

static bool start_poll_empty(struct worker *w)
{
	return ibv_start_poll(w->ep.cq_ex, &(struct ibv_poll_cq_attr){}) == ENOENT;
}

static void nothing(struct worker *w, int runs)
{
}

static void drain(struct worker *w, int completions)
{
	while (completions) {
		if (!poll_cq(w))
			continue;
		if (w->wc.status)
			errx(1, "a request failed: %s", ibv_wc_status_str(w->wc.status));
		completions--;
	}
}

static void execute(struct worker *w)
{
	if (fake_execute)
		fake_execute(w->ep.qp, IBV_WC_SUCCESS, 0);
}

static void finish_sends(struct worker *w, int runs)
{
	execute(w);
	drain(w, runs);
}

/* On a real device the few requests of an instruction count stay posted. */
static void finish_receives(struct worker *w, int runs)
{
	if (!fake_receive)
		return;
	for (int i = 0; i < runs; i++)
		fake_receive(w->ep.qp, &(struct ibv_wc){ .byte_len = MESSAGE_SIZE });
	drain(w, runs);
}

static void fill_cq(struct worker *w, int runs)
{
	for (int i = 0; i < runs; i++)
		if (!post_send(w))
			errx(1, "a request was refused");
	execute(w);
}

const struct operation operations[OPERATIONS] = {
	{ "post_send", nothing, post_send, finish_sends },
	{ "post_recv", nothing, post_recv, finish_receives },
	{ "wr_calls", nothing, wr_calls, finish_sends },
	{ "poll_cq", fill_cq, poll_cq, nothing },
	{ "poll_cq_empty", nothing, poll_cq_empty, nothing },
	{ "start_poll", fill_cq, start_poll, nothing },
	{ "start_poll_empty", nothing, start_poll_empty, nothing },
};

void worker_exchange(struct worker *w, int requests)
{
	fill_cq(w, requests);
	drain(w, requests);
}

void worker_open(struct worker *w, struct ibv_context *context)
{
	endpoint_open(&w->ep, context, &(struct endpoint_options){ .depth = BATCH });
	w->sge = (struct ibv_sge){ (uintptr_t)w->ep.mr->addr, MESSAGE_SIZE, w->ep.mr->lkey };
	w->recv = (struct ibv_recv_wr){ .wr_id = 1, .sg_list = &w->sge, .num_sge = 1 };
	w->send = (struct ibv_send_wr){
		.wr_id = 2,
		.sg_list = &w->sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { w->sge.addr, w->ep.mr->rkey },
	};
	if (!w->ep.ah)
		return;

	w->send.opcode = IBV_WR_SEND;
	w->send.wr.ud.ah = w->ep.ah;
	w->send.wr.ud.remote_qpn = w->ep.qp->qp_num;
	w->send.wr.ud.remote_qkey = ENDPOINT_QKEY;
	/* Upstream's traced efa crashes in ibv_post_send() unless this came first. */
	if (!wr_calls(w))
		errx(1, "a request was refused");
	finish_sends(w, 1);
}
