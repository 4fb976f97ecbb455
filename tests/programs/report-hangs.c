// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* report-hangs NAME [fixed]: waits for a completion until the watchdog ends it. */
#include <poll.h>

#include "common/ends.h"

#define ROUNDS 4
#define QPS 4
#define RX_DEPTH 4
#define REPLY_SLOT 32

static void take_event(void)
{
	struct ibv_cq *cq;
	void *context;

	must(!ibv_get_cq_event(end.channel, &cq, &context));
	ibv_ack_cq_events(cq, 1);
}

static bool has_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	return ibv_poll_cq(cq, 1, &wc) == 1;
}

/* With `race`, the request arrives between the last empty poll and the arming. */
static void await_request(bool race)
{
	struct pollfd channel = { .fd = end.channel->fd, .events = POLLIN };

	while (!has_completion(end.recv_cq)) {
		has_completion(end.send_cq);
		if (race) {
			end_barrier();
			end_barrier();
			race = false;
		}
		must(!ibv_req_notify_cq(end.send_cq, 0) && !ibv_req_notify_cq(end.recv_cq, 1));
		has_completion(end.send_cq);
		if (end.fixed && has_completion(end.recv_cq))
			return;
		must(poll(&channel, 1, -1) == 1);
		take_event();
	}
}

/* The server arms both its CQs, but polls only the send CQ again before it sleeps. */
static int missed_wakeup(void)
{
	end_connect();
	end_watchdog();
	for (int round = 1; round <= ROUNDS; round++) {
		end_receive(round);
		end_barrier();
		if (end.server) {
			await_request(round == ROUNDS);
			end_post(IBV_WR_SEND, REPLY_SLOT, 0);
			continue;
		}
		if (round == ROUNDS)
			end_barrier();
		else
			poll(NULL, 0, 50);
		end_post(IBV_WR_SEND, 0, IBV_SEND_SIGNALED | IBV_SEND_SOLICITED);
		end_await(end.send_cq);
		if (round == ROUNDS)
			end_barrier();
		end_await(end.recv_cq);
	}
	return 0;
}

/* Several QPs share a CQ, and the server takes only one QP's worth for each event. */
static int partial_drain(void)
{
	struct ibv_qp *qps[QPS];
	struct ibv_wc wc[RX_DEPTH];
	int received = 0, polled;

	for (int i = 0; i < QPS; i++) {
		end_connect();
		qps[i] = end.qp;
		for (int j = 0; end.server && j < RX_DEPTH; j++)
			end_receive(i * RX_DEPTH + j);
	}
	if (end.server)
		must(!ibv_req_notify_cq(end.recv_cq, 0));
	end_barrier();
	for (int i = 0; !end.server && i < QPS * RX_DEPTH; i++) {
		end.qp = qps[i % QPS];
		end_post(IBV_WR_SEND, i, IBV_SEND_SIGNALED);
		end_await(end.send_cq);
	}
	end_barrier();
	if (!end.server)
		return 0;
	end_watchdog();
	while (received < QPS * RX_DEPTH) {
		take_event();
		must(!ibv_req_notify_cq(end.recv_cq, 0));
		do {
			polled = ibv_poll_cq(end.recv_cq, RX_DEPTH, wc);
			received += polled;
		} while (end.fixed && polled > 0);
	}
	return 0;
}

/* Used receive buffers wait on a list until the server sends, and it sends only at the end. */
static int deferred_reposts(void)
{
	end_connect();
	for (int slot = 0; slot < (end.server ? QUEUE_DEPTH : 1); slot++)
		end_receive(slot);
	end_barrier();
	end_watchdog();
	for (int i = 0; i < 3 * QUEUE_DEPTH; i++) {
		if (end.server) {
			struct ibv_wc wc = end_await(end.recv_cq);

			if (end.fixed)
				end_receive(wc.wr_id);
		} else {
			end_post(IBV_WR_SEND, 1, IBV_SEND_SIGNALED);
			end_await(end.send_cq);
		}
	}
	if (end.server)
		end_post(IBV_WR_SEND, REPLY_SLOT, IBV_SEND_SIGNALED);
	end_await(end.server ? end.send_cq : end.recv_cq);
	return 0;
}

static void move_to(enum ibv_qp_state state)
{
	must(!ibv_modify_qp(end.qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE));
}

static void post_batch(void)
{
	for (int i = 0; !end.server && i < ROUNDS; i++)
		end_post(IBV_WR_RDMA_WRITE, i, IBV_SEND_SIGNALED);
}

static void await_batch(void)
{
	for (int i = 0; !end.server && i < ROUNDS; i++)
		end_await(end.send_cq);
}

/* The server asks to reconnect, and the client resets a QP that has writes outstanding. */
static int reset_in_flight(void)
{
	end_connect();
	post_batch();
	await_batch();
	end_barrier();
	if (end.server)
		move_to(IBV_QPS_RESET);
	end_barrier();
	post_batch();
	end_barrier();
	if (end.fixed) {
		if (!end.server)
			move_to(IBV_QPS_ERR);
		for (int i = 0; !end.server && i < ROUNDS; i++)
			next_completion(end.send_cq);
		must(!ibv_destroy_qp(end.qp));
		end_connect();
		post_batch();
	} else {
		if (!end.server)
			move_to(IBV_QPS_RESET);
		end_barrier();
		connect_rc(end.qp, end.peer.qp_num);
	}
	if (!end.server)
		end_watchdog();
	await_batch();
	return 0;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(missed_wakeup), CASE(partial_drain), CASE(deferred_reposts), CASE(reset_in_flight), {},
};
/* clang-format on */

int main(int argc, char **argv)
{
	return run_ends(cases, argv + 1);
}
