// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A client that sends to a server, with any of the mistakes in common/knobs.h:
 *
 *	faulty threads|processes|listen|ADDRESS [NAME=VALUE...]
 *
 * The first two run both ends; `listen` is the server and ADDRESS the client of
 * two hosts. It prints what it sees, as a real program would, and exits with 1
 * if that is a failure.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cases.h"
#include "common/side.h"

#define TCP_PORT 18600

static struct side client, server;
/* The client's and the server's; -1 if that end is another process. */
static int sockets[2] = { -1, -1 };
static bool failed;

static void complain(const char *what, const char *why)
{
	printf("%s: %s\n", what, why);
	failed = true;
}

/* Returns how many completions there were. */
static int drain(struct side *side)
{
	struct ibv_wc wc;
	int count = 0;

	for (; ibv_poll_cq(side->cq, 1, &wc) == 1; count++)
		if (wc.status != IBV_WC_SUCCESS && wc.status != IBV_WC_WR_FLUSH_ERR)
			complain("work completion", ibv_wc_status_str(wc.status));
	return count;
}

static int post_extended(struct side *side, const struct ibv_send_wr *wr)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(side->qp);

	ibv_wr_start(qp);
	qp->wr_id = wr->wr_id;
	qp->wr_flags = wr->send_flags;
	if (wr->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
		ibv_wr_atomic_fetch_add(qp, wr->wr.atomic.rkey, wr->wr.atomic.remote_addr, 0);
	else
		ibv_wr_rdma_write(qp, wr->wr.rdma.rkey, wr->wr.rdma.remote_addr);
	ibv_wr_set_sge_list(qp, 1, wr->sg_list);
	return ibv_wr_complete(qp);
}

static int post(struct side *side, uint64_t wr_id, bool signalled, bool skewed)
{
	const struct knobs *knobs = &side->knobs;
	uint64_t remote = side->peer.addr + skewed * knobs->remote_offset;
	uint32_t rkey = side->peer.rkey + skewed * knobs->rkey_skew;
	struct ibv_sge sge = { side->own.addr + skewed * knobs->offset, knobs->length,
			       side->lkey + skewed * knobs->lkey_skew };
	struct ibv_send_wr *bad, wr = {
		.wr_id = wr_id,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = knobs->op,
		.send_flags = signalled ? IBV_SEND_SIGNALED : 0,
	};

	if (side->ah)
		wr.wr.ud = (typeof(wr.wr.ud)){ side->ah, side->peer.qp_num + knobs->qpn_skew,
					       QKEY + knobs->qkey_skew };
	else if (knobs->op == IBV_WR_ATOMIC_FETCH_AND_ADD)
		wr.wr.atomic = (typeof(wr.wr.atomic)){ .remote_addr = remote, .rkey = rkey };
	else
		wr.wr.rdma = (typeof(wr.wr.rdma)){ remote, rkey };
	return knobs->extended ? post_extended(side, &wr) : ibv_post_send(side->qp, &wr, &bad);
}

static void transfer(struct side *side, long count, bool faulty)
{
	const struct knobs *knobs = &side->knobs;
	long awaited = 0;

	for (long i = 0; i < count; i++) {
		bool last = i == count - 1;
		bool signalled = knobs->signal_every && (last || !((i + 1) % knobs->signal_every));
		int error;

		while ((error = post(side, knobs->wr_id + i * knobs->id_step, signalled,
				     faulty && last)) &&
		       knobs->try_again)
			awaited -= drain(side);
		if (error) {
			complain("post", strerror(error));
			break;
		}
		awaited += signalled;
	}
	usleep(1000 * knobs->poll_after_ms);
	for (long waited = 0; knobs->poll && !failed && (awaited -= drain(side)) > 0;
	     waited += 10) {
		if (waited >= knobs->wait_ms)
			complain("work completion", "none came");
		usleep(10000);
	}
}

static void post_receives(struct side *side)
{
	const struct knobs *knobs = &side->knobs;
	struct ibv_sge sge = { side->own.addr + knobs->offset, knobs->receive_length,
			       side->lkey + knobs->lkey_skew };
	struct ibv_recv_wr *bad, wr = { .wr_id = knobs->wr_id, .sg_list = &sge, .num_sge = 1 };

	for (long i = 0; knobs->state != IBV_QPS_RESET && i < knobs->receives;
	     i++, wr.wr_id += knobs->id_step)
		must(!(side->srq ? ibv_post_srq_recv(side->srq, &wr, &bad) :
				   ibv_post_recv(side->qp, &wr, &bad)));
}

static void move_to_error(struct side *side)
{
	must(!ibv_modify_qp(side->qp, &(struct ibv_qp_attr){ .qp_state = IBV_QPS_ERR },
			    IBV_QP_STATE));
}

static void pull_the_rug(struct side *side)
{
	if (side->knobs.invalidate)
		side_invalidate_window(side);
	if (side->knobs.deregister && side->mw) {
		must(!ibv_dealloc_mw(side->mw));
		side->mw = NULL;
	} else if (side->knobs.deregister) {
		must(!ibv_dereg_mr(side->mr));
		side->mr = NULL;
	}
	switch (side->knobs.leave) {
	case DESTROY:
		must(!ibv_destroy_qp(side->qp));
		side->qp = NULL;
		break;
	case MOVE_TO_ERROR:
		move_to_error(side);
		break;
	case CRASH:
		raise(SIGKILL);
	}
}

static void read_async_events(struct side *side)
{
	struct ibv_async_event event;

	must(!fcntl(side->context->async_fd, F_SETFL, O_NONBLOCK));
	while (!ibv_get_async_event(side->context, &event)) {
		complain("asynchronous event", ibv_event_type_str(event.event_type));
		ibv_ack_async_event(&event);
	}
}

static void *run(void *data)
{
	struct side *side = data;

	side_meet(side);
	side_open(side);
	must(side_meet(side));
	side_connect(side);
	if (side == &server)
		post_receives(side);
	must(side_meet(side));
	if (side == &client)
		transfer(side, side->knobs.warm_up, false);
	side_meet(side);
	pull_the_rug(side);
	/* A process's socket closes a moment before its QP does. */
	if (!side_meet(side))
		usleep(500000);
	if (side == &client)
		transfer(side, side->knobs.count, true);
	side_meet(side);

	if (side->knobs.flush)
		move_to_error(side);
	if (side->knobs.async)
		read_async_events(side);
	if (side->knobs.poll)
		drain(side);
	side_close(side);
	side_meet(side);
	return NULL;
}

static int tcp_socket(const char *address)
{
	struct sockaddr_in place = { .sin_family = AF_INET, .sin_port = htons(TCP_PORT) };
	int fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;

	must(!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	if (!address) {
		must(!bind(fd, (struct sockaddr *)&place, sizeof(place)) && !listen(fd, 1));
		return accept(fd, NULL, NULL);
	}
	must(inet_pton(AF_INET, address, &place.sin_addr));
	while (connect(fd, (struct sockaddr *)&place, sizeof(place)))
		usleep(50000);
	return fd;
}

static int run_case(char **words)
{
	pthread_t thread;

	client = (struct side){ .socket = sockets[0] };
	server = (struct side){ .socket = sockets[1] };
	failed = false;
	read_knobs(words, &client.knobs, &server.knobs);
	if (client.socket < 0 || server.socket < 0) {
		run(client.socket < 0 ? &server : &client);
	} else {
		must(!pthread_create(&thread, NULL, run, &server));
		run(&client);
		pthread_join(thread, NULL);
	}
	return failed;
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2)
		errx(2, "usage: faulty threads|processes|listen|ADDRESS [NAME=VALUE...]");
	if (!strcmp(argv[1], "threads") || !strcmp(argv[1], "processes"))
		must(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	else if (!strcmp(argv[1], "listen"))
		sockets[1] = tcp_socket(NULL);
	else
		sockets[0] = tcp_socket(argv[1]);
	if (!strcmp(argv[1], "processes")) {
		int *other = &sockets[fork() > 0];

		close(*other);
		*other = -1;
	}
	status = run_cases(argv + 2, sockets[0] >= 0 || !strcmp(argv[1], "listen"), run_case);
	wait(NULL);
	return status;
}
