// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Mistakes that give no error, or a misleading one: stalls CASE [fixed]. An alarm ends a hang. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cases.h"
#include "common/rc.h"

#define PIECES 2048
#define PIECE 64

static struct loop loop;
static bool fixed;

static void start_watchdog(void)
{
	puts("waiting");
	fflush(stdout);
	alarm(getenv("NO_WATCHDOG") ? 0 : 2);
}

static void post_message(struct ibv_qp *qp)
{
	struct ibv_sge sge = loop_sge(&loop, 0, 8);
	struct ibv_send_wr *bad, wr = { .sg_list = &sge,
					.num_sge = 1,
					.opcode = IBV_WR_SEND,
					.send_flags = IBV_SEND_SIGNALED };

	must(!ibv_post_send(qp, &wr, &bad));
}

static void post_receive(struct ibv_qp *qp, uint32_t length)
{
	struct ibv_sge sge = loop_sge(&loop, 1024, length);
	struct ibv_recv_wr *bad, wr = { .wr_id = 7, .sg_list = &sge, .num_sge = 1 };

	must(!(qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad)));
}

/* Connects a new QP, which uses the loop's CQ, to this one. */
static struct ibv_qp *sender_to(struct ibv_qp *receiver)
{
	struct ibv_qp *sender = create_rc(loop.pd, loop.cq);

	connect_rc_retrying(sender, receiver->qp_num, 7);
	connect_rc(receiver, sender->qp_num);
	return sender;
}

static void deliver_to(struct ibv_qp *receiver)
{
	struct ibv_qp *sender = sender_to(receiver);

	post_receive(receiver, 8);
	post_message(sender);
	next_completion(loop.cq);
}

/* Takes one event for each edge, or if fixed all. */
static int take_two_events(int fd, bool (*take)(void))
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int set = epoll_create1(0), taken = 0;

	must(!fcntl(fd, F_SETFL, O_NONBLOCK) && !epoll_ctl(set, EPOLL_CTL_ADD, fd, &event));
	start_watchdog();
	while (taken < 2)
		if (epoll_wait(set, &event, 1, -1) > 0)
			while (take() && ++taken && fixed)
				;
	return 0;
}

static bool take_async_event(void)
{
	struct ibv_async_event event;

	if (ibv_get_async_event(loop.context, &event))
		return false;
	ibv_ack_async_event(&event);
	return true;
}

static int async_edge(void)
{
	struct ibv_cq *cq = must(ibv_create_cq(loop.context, 8, NULL, NULL, 0));

	for (int i = 0; i < 2; i++) {
		struct ibv_srq_init_attr srq = { .attr = { 8, 1, .srq_limit = 4 } };
		struct ibv_qp_init_attr init = {
			.send_cq = cq, .recv_cq = cq, .cap = default_caps(), .qp_type = IBV_QPT_RC
		};

		init.srq = must(ibv_create_srq(loop.pd, &srq));
		srq.attr.srq_limit = 4;
		must(!ibv_modify_srq(init.srq, &srq.attr, IBV_SRQ_LIMIT));
		deliver_to(must(ibv_create_qp(loop.pd, &init)));
		next_completion(cq);
	}
	return take_two_events(loop.context->async_fd, take_async_event);
}

static struct ibv_comp_channel *channel;

static bool take_cq_event(void)
{
	struct ibv_cq *cq;
	void *context;

	if (ibv_get_cq_event(channel, &cq, &context))
		return false;
	ibv_ack_cq_events(cq, 1);
	must(!ibv_req_notify_cq(cq, 0));
	next_completion(cq);
	return true;
}

static int cq_edge(void)
{
	channel = must(ibv_create_comp_channel(loop.context));
	for (int i = 0; i < 2; i++) {
		struct ibv_cq *cq = must(ibv_create_cq(loop.context, 8, NULL, channel, 0));

		must(!ibv_req_notify_cq(cq, 0));
		deliver_to(create_rc(loop.pd, cq));
	}
	return take_two_events(channel->fd, take_cq_event);
}

/* For a dump. If fixed, the CQ is exactly full. */
static int full_cq(void)
{
	struct ibv_cq *cq = must(ibv_create_cq(loop.context, 3, NULL, NULL, 0));

	loop.sender = create_rc(loop.pd, cq);
	sender_to(loop.sender);
	for (int i = 0; i < cq->cqe + !fixed; i++)
		loop_post_write(&loop, i);
	start_watchdog();
	return pause();
}

static int destroyed_sends(void)
{
	struct ibv_qp *qp = sender_to(create_rc(loop.pd, loop.cq));
	struct ibv_qp_attr error = { .qp_state = IBV_QPS_ERR };

	for (int i = 0; i < 3; i++)
		post_message(qp);
	must(!(fixed ? ibv_modify_qp(qp, &error, IBV_QP_STATE) : ibv_destroy_qp(qp)));
	start_watchdog();
	for (int i = 0; i < 3; i++)
		next_completion(loop.cq);
	return 0;
}

/* The child takes a request, and leaves without an answer. */
static int peer_leaves(void)
{
	int sockets[2];
	uint32_t number;
	struct ibv_qp *qp;
	bool child;

	must(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	loop_close(&loop);
	child = !fork();
	loop_open(&loop);
	qp = create_rc(loop.pd, loop.cq);
	must(write(sockets[child], &qp->qp_num, 4) == 4 && read(sockets[child], &number, 4) == 4);
	connect_rc_retrying(qp, number, 7);
	post_receive(qp, 8);
	must(write(sockets[child], &number, 4) == 4 && read(sockets[child], &number, 4) == 4);
	if (!child)
		post_message(qp);
	next_completion(loop.cq);
	if (child && !fixed)
		return 0;
	if (child)
		post_message(qp);
	else if (!fixed)
		wait(NULL);
	start_watchdog();
	next_completion(loop.cq);
	wait(NULL);
	return 0;
}

static int ignored_status(void)
{
	post_receive(loop.receiver, fixed ? 8 : 4);
	post_message(loop.sender);
	next_completion(loop.cq);
	next_completion(loop.cq);
	return 0;
}

static int make_large_cq(void)
{
	for (int i = 0; i < 3; i++)
		if (ibv_create_cq(loop.context, 30000, NULL, NULL, 0))
			return 0;
	return 1;
}

static int many_mappings(void)
{
	/* Neighbours that differ in their protection are not merged. */
	for (int i = 0; !fixed && mmap(NULL, 4096, i % 2 ? PROT_READ : PROT_NONE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
	     i++)
		;
	return make_large_cq();
}

static int small_address_space(void)
{
	must(fixed || !setrlimit(RLIMIT_AS, &(struct rlimit){ 1 << 20, 1 << 20 }));
	return make_large_cq();
}

static int small_reads(void)
{
	static char memory[2][PIECES * PIECE];
	struct ibv_mr *mr = must(ibv_reg_mr(loop.pd, memory, sizeof(memory), ALL_ACCESS));
	int count = fixed ? QUEUE_DEPTH : PIECES, size = PIECES * PIECE / count;

	for (int i = 0; i < count + QUEUE_DEPTH; i++) {
		struct ibv_sge sge = { (uintptr_t)memory[0] + (size_t)i * size, size, mr->lkey };
		struct ibv_send_wr *bad,
			wr = { .sg_list = &sge,
			       .num_sge = 1,
			       .opcode = IBV_WR_RDMA_READ,
			       .send_flags = IBV_SEND_SIGNALED,
			       .wr.rdma = { sge.addr + sizeof(memory[0]), mr->rkey } };

		if (i >= QUEUE_DEPTH)
			next_completion(loop.cq);
		must(i >= count || !ibv_post_send(loop.sender, &wr, &bad));
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(async_edge),    CASE(cq_edge),
		CASE(full_cq),	     CASE(destroyed_sends),
		CASE(peer_leaves),   CASE(ignored_status),
		CASE(many_mappings), CASE(small_address_space),
		CASE(small_reads),   {},
	};

	fixed = argc > 2;
	loop_open(&loop);
	return find_case(cases, argv[1])->run();
}
