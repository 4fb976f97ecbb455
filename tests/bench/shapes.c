// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "fake.h"
#include "measure.h"
#include "shapes.h"

#pragma weak fake_execute
#pragma weak fake_receive

#define REQUESTS 512
#define LONGEST_CHAIN 16
#define MOST_SGES 4
#define BATCHES 11
/* Counters time each of a QP's first 63 sends. */
#define FIRST_BATCHES 64

enum way {
	POST_SEND,
	WR_CALLS,
	POST_SRQ_RECV
};

static struct shape {
	const char *name;
	enum way way;
	int qps, chain, sges;
	struct endpoint *ends;
} shapes[] = {
	{ "one QP", POST_SEND, 1, 1, 1, NULL },
	{ "chains of 16", POST_SEND, 1, LONGEST_CHAIN, 1, NULL },
	{ "4 entries", POST_SEND, 1, 1, MOST_SGES, NULL },
	{ "512 QPs", POST_SEND, REQUESTS, 1, 1, NULL },
	{ "ibv_wr_*", WR_CALLS, 1, 1, 1, NULL },
	{ "ibv_wr_*, chains", WR_CALLS, 1, LONGEST_CHAIN, 1, NULL },
	{ "SRQ", POST_SRQ_RECV, 1, 1, 1, NULL },
};

#define SHAPES_END (shapes + sizeof(shapes) / sizeof(*shapes))

static struct ibv_sge sges[MOST_SGES];
static struct ibv_send_wr sends[LONGEST_CHAIN];

static int post(const struct shape *shape, const struct endpoint *ep)
{
	struct ibv_recv_wr *bad_receive, receive = { .sg_list = sges, .num_sge = shape->sges };
	struct ibv_send_wr *bad;

	if (shape->way == POST_SRQ_RECV)
		return ibv_post_srq_recv(ep->srq, &receive, &bad_receive);
	if (shape->way == POST_SEND)
		return ibv_post_send(ep->qp, sends, &bad);
	ibv_wr_start(ep->qp_ex);
	for (int i = 0; i < shape->chain; i++) {
		ep->qp_ex->wr_flags = IBV_SEND_SIGNALED;
		ibv_wr_rdma_write(ep->qp_ex, 1, 0);
		ibv_wr_set_sge(ep->qp_ex, sges->lkey, sges->addr, sges->length);
	}
	return ibv_wr_complete(ep->qp_ex);
}

static int poll_chain(const struct shape *shape, const struct endpoint *ep)
{
	struct ibv_wc wc[LONGEST_CHAIN];
	int count = 1;

	if (shape->way != WR_CALLS)
		return ibv_poll_cq(ep->cq, shape->chain, wc);
	if (ibv_start_poll(ep->cq_ex, &(struct ibv_poll_cq_attr){}))
		return 0;
	while (count < shape->chain && !ibv_next_poll(ep->cq_ex))
		count++;
	ibv_end_poll(ep->cq_ex);
	return count;
}

/* Leaves out the time of the fake adapter. */
static int64_t time_batch(const struct shape *shape)
{
	int calls = REQUESTS / shape->chain, failed = 0, polled = 0;
	int64_t time = -now_ns();

	for (int i = 0; i < calls; i++)
		failed |= post(shape, &shape->ends[i & (shape->qps - 1)]);
	time += now_ns();
	for (int i = 0; i < shape->qps; i++)
		fake_execute(shape->ends[i].qp, IBV_WC_SUCCESS, 0);
	for (int i = 0; shape->way == POST_SRQ_RECV && i < calls; i++)
		fake_receive(shape->ends->qp, &(struct ibv_wc){ .byte_len = 64 });
	time -= now_ns();
	for (int i = 0; i < calls; i++)
		polled += poll_chain(shape, &shape->ends[i & (shape->qps - 1)]);
	time += now_ns();
	if (failed || polled != REQUESTS)
		errx(1, "%s: %d requests of %d completed", shape->name, polled, REQUESTS);
	return time;
}

void shapes_open(struct ibv_context *context)
{
	for (struct shape *shape = shapes; shape < SHAPES_END; shape++) {
		shape->ends = endpoint_must(calloc(shape->qps, sizeof(*shape->ends)), "memory");
		for (int i = 0; i < shape->qps; i++)
			endpoint_open(
				&shape->ends[i], context,
				&(struct endpoint_options){ .depth = shape->qps > 1 ? 16 : REQUESTS,
							    .srq = shape->way == POST_SRQ_RECV });
	}
	for (int i = 0; i < MOST_SGES; i++)
		sges[i] = (struct ibv_sge){ (uintptr_t)shapes->ends->mr->addr, 64,
					    shapes->ends->mr->lkey };
}

void shapes_time(void)
{
	static bool is_warm;

	for (const struct shape *shape = shapes; shape < SHAPES_END; shape++) {
		int64_t times[BATCHES];

		for (int i = 0; i < shape->chain; i++)
			sends[i] =
				(struct ibv_send_wr){ .wr_id = i,
						      .next = i + 1 < shape->chain ? &sends[i + 1] :
										     NULL,
						      .sg_list = sges,
						      .num_sge = shape->sges,
						      .opcode = IBV_WR_RDMA_WRITE,
						      .send_flags = IBV_SEND_SIGNALED };
		for (int i = 0; !is_warm && i < FIRST_BATCHES; i++)
			time_batch(shape);
		for (int i = 0; i < BATCHES; i++)
			times[i] = time_batch(shape);
		printf("%s\"%s\": %.2f", shape == shapes ? "{" : ", ", shape->name,
		       (double)median_of(times, BATCHES) / REQUESTS);
	}
	is_warm = true;
}
