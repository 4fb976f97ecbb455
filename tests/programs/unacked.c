// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * unacked cq|srq|id
 *
 * Gets an event, and destroys its object before acknowledging it. A second
 * thread acknowledges at SIGUSR1, which lets the destroy finish.
 */
#include <pthread.h>
#include <string.h>
#include <rdma/rdma_cma.h>

#include "common/rc.h"

static struct loop loop;
static struct ibv_cq *notified;
static struct ibv_async_event async_event;
static struct rdma_cm_event *cm_event;

static void *acknowledge(void *unused)
{
	pause_for_signal();
	if (notified)
		ibv_ack_cq_events(notified, 1);
	else if (cm_event)
		rdma_ack_cm_event(cm_event);
	else
		ibv_ack_async_event(&async_event);
	return NULL;
}

static void acknowledge_later(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, acknowledge, NULL));
}

/* A QP of its own receives one empty message. */
static void send_to_self(struct ibv_cq *cq, struct ibv_srq *srq)
{
	struct ibv_qp_init_attr init = {
		.send_cq = cq,
		.recv_cq = cq,
		.srq = srq,
		.cap = default_caps(),
		.qp_type = IBV_QPT_RC,
	};
	struct ibv_send_wr *bad_send, send = { .opcode = IBV_WR_SEND };
	struct ibv_recv_wr *bad_recv, recv = { .wr_id = 5 };
	struct ibv_qp *qp = must(ibv_create_qp(loop.pd, &init));

	connect_rc(qp, qp->qp_num);
	must(!(srq ? ibv_post_srq_recv(srq, &recv, &bad_recv) :
		     ibv_post_recv(qp, &recv, &bad_recv)));
	must(!ibv_post_send(qp, &send, &bad_send));
	next_completion(cq);
	must(!ibv_destroy_qp(qp));
}

static void hang_cq(void)
{
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(loop.context));
	struct ibv_cq *cq = must(ibv_create_cq(loop.context, 4, NULL, channel, 0));
	void *cq_context;

	must(!ibv_req_notify_cq(cq, 0));
	send_to_self(cq, NULL);
	must(!ibv_get_cq_event(channel, &notified, &cq_context));
	acknowledge_later();
	must(!ibv_destroy_cq(cq));
}

static void hang_srq(void)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 4, .max_sge = 1, .srq_limit = 1 } };
	struct ibv_srq *srq = must(ibv_create_srq(loop.pd, &init));

	must(!ibv_modify_srq(srq, &init.attr, IBV_SRQ_LIMIT));
	send_to_self(loop.cq, srq);
	must(!ibv_get_async_event(loop.context, &async_event));
	acknowledge_later();
	must(!ibv_destroy_srq(srq));
}

static void hang_id(void)
{
	struct sockaddr_in self = own_address(loop.context, 0);
	struct rdma_event_channel *channel = must(rdma_create_event_channel());
	struct rdma_cm_id *id;

	must(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	must(!rdma_resolve_addr(id, NULL, (struct sockaddr *)&self, 60000));
	must(!rdma_get_cm_event(channel, &cm_event));
	acknowledge_later();
	must(!rdma_destroy_id(id));
}

int main(int argc, char **argv)
{
	must(argc == 2);
	prepare_pauses();
	loop_open(&loop);
	if (!strcmp(argv[1], "cq"))
		hang_cq();
	else if (!strcmp(argv[1], "srq"))
		hang_srq();
	else
		hang_id();
	return 0;
}
