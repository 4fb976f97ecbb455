// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* report-cm NAME [fixed]: connects through librdmacm, and fails, hangs or crawls. */
#include <arpa/inet.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

#include "common/ends.h"

#define GUEST "192.0.2.1"
#define NOBODY 65534
#define CLIENTS 12
#define RECEIVES 4
#define POOL_SIZE (1 << 20)

static struct rdma_event_channel *channel;
static struct sockaddr_in address = { .sin_family = AF_INET };

static struct rdma_cm_id *new_id(void)
{
	struct rdma_cm_id *id;

	if (!channel)
		channel = must(rdma_create_event_channel());
	must(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	return id;
}

static struct rdma_cm_event next_event(void)
{
	struct rdma_cm_event *event, copy;

	if (rdma_get_cm_event(channel, &event))
		err(1, "rdma_get_cm_event");
	copy = *event;
	must(!rdma_ack_cm_event(event));
	return copy;
}

static struct rdma_cm_id *expect(enum rdma_cm_event_type type)
{
	struct rdma_cm_event event = next_event();

	if (event.event != type)
		errx(1, "%s", rdma_event_str(event.event));
	return event.id;
}

static void add_qp(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr init;

	if (!end.context)
		end_open(id->verbs);
	init = end_qp_attr();
	must(!rdma_create_qp(id, end.pd, &init));
	end.qp = id->qp;
}

static void start_listening(int backlog)
{
	struct rdma_cm_id *id = new_id();

	must(!rdma_bind_addr(id, (struct sockaddr *)&address));
	must(!rdma_listen(id, backlog));
}

static struct rdma_cm_id *resolved(void)
{
	struct rdma_cm_id *id = new_id();

	must(!rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 10000));
	expect(RDMA_CM_EVENT_ADDR_RESOLVED);
	must(!rdma_resolve_route(id, 10000));
	expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
	add_qp(id);
	return id;
}

static void ask(struct rdma_cm_id *id)
{
	struct rdma_conn_param param = { .retry_count = 7, .rnr_retry_count = RETRY_FOREVER };

	must(!rdma_connect(id, &param));
}

/* The count is for the client's sends. */
static void answer(struct rdma_cm_id *id, uint8_t rnr_retry)
{
	add_qp(id);
	must(!rdma_accept(id, &(struct rdma_conn_param){ .rnr_retry_count = rnr_retry }));
}

static struct rdma_cm_id *establish(uint8_t rnr_retry)
{
	end_barrier();
	if (end.server)
		answer(expect(RDMA_CM_EVENT_CONNECT_REQUEST), rnr_retry);
	else
		ask(resolved());
	return expect(RDMA_CM_EVENT_ESTABLISHED);
}

static struct rdma_cm_id *listen_and_establish(uint8_t rnr_retry)
{
	if (end.server)
		start_listening(CLIENTS);
	return establish(rnr_retry);
}

/* The server sees the disconnect first and does not answer it, so the client's event never comes. */
static int one_sided_disconnect(void)
{
	struct rdma_cm_id *id = listen_and_establish(RETRY_FOREVER);

	if (end.server)
		end_receive(0);
	end_barrier();
	if (end.server) {
		end_await(end.recv_cq);
		expect(RDMA_CM_EVENT_DISCONNECTED);
		if (end.fixed)
			must(!rdma_disconnect(id));
		return 0;
	}
	end_post(IBV_WR_SEND, 0, IBV_SEND_SIGNALED);
	end_await(end.send_cq);
	end_watchdog();
	must(!rdma_disconnect(id));
	expect(RDMA_CM_EVENT_DISCONNECTED);
	return 0;
}

/* The server accepts with no RNR retries, and the first command comes before its receives. */
static int no_rnr_retry(void)
{
	listen_and_establish(end.fixed ? RETRY_FOREVER : 0);
	if (!end.server)
		end_post(IBV_WR_SEND, 0, IBV_SEND_SIGNALED);
	end_barrier();
	if (end.server) {
		usleep(50000);
		for (int slot = 0; slot < RECEIVES; slot++)
			end_receive(slot);
	} else {
		end_await(end.send_cq);
	}
	return 0;
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* More requests are in flight than receives, and librdmacm's RNR timer is 655 ms. */
static int long_rnr_timer(void)
{
	struct ibv_qp_attr attr = { .min_rnr_timer = 13 };
	double start;

	listen_and_establish(RETRY_FOREVER);
	if (end.fixed)
		must(!ibv_modify_qp(end.qp, &attr, IBV_QP_MIN_RNR_TIMER));
	for (int slot = 0; end.server && slot < RECEIVES; slot++)
		end_receive(slot);
	end_barrier();
	start = now();
	for (int slot = 0; !end.server && slot < QUEUE_DEPTH; slot++)
		end_post(IBV_WR_SEND, slot, IBV_SEND_SIGNALED);
	for (int i = 0; i < QUEUE_DEPTH; i++) {
		struct ibv_wc wc = end_await(end.server ? end.recv_cq : end.send_cq);

		if (end.server) {
			usleep(5000);
			end_receive(wc.wr_id);
		}
	}
	if (!end.server && now() - start > 1.2)
		warnx("slow");
	return 0;
}

/* The server listens as root, and then becomes an ordinary user. */
static int dropped_privileges(void)
{
	if (end.server) {
		if (end.fixed)
			must(!setuid(NOBODY));
		start_listening(CLIENTS);
		must(end.fixed || !setuid(NOBODY));
	}
	establish(RETRY_FOREVER);
	return 0;
}

/* More clients connect at once than the backlog holds. They give up after two seconds. */
static int short_backlog(void)
{
	struct rdma_cm_id *ids[CLIENTS];
	int established = 0;

	if (end.server)
		start_listening(end.fixed ? CLIENTS : 4);
	end_barrier();
	for (int i = 0; !end.server && i < CLIENTS; i++)
		ids[i] = resolved();
	for (int i = 0; !end.server && i < CLIENTS; i++)
		ask(ids[i]);
	end_barrier();
	usleep(100000);
	while (established < CLIENTS) {
		struct pollfd events = { .fd = channel->fd, .events = POLLIN };
		struct rdma_cm_event event;

		if (!poll(&events, 1, 2000)) {
			if (end.server)
				return 0;
			errx(1, "connection timed out");
		}
		event = next_event();
		if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST)
			answer(event.id, RETRY_FOREVER);
		else if (event.event == RDMA_CM_EVENT_ESTABLISHED)
			established++;
		else
			errx(1, "%s", rdma_event_str(event.event));
	}
	return 0;
}

/* The server is late. Each try to connect registers a pool of buffers, and keeps it. */
static int leaked_regions(void)
{
	for (int try = 0; !end.server && try < CLIENTS; try++) {
		struct rdma_cm_id *id = resolved();
		void *pool = must(malloc(POOL_SIZE));
		struct ibv_mr *mr = ibv_reg_mr(end.pd, pool, POOL_SIZE, IBV_ACCESS_LOCAL_WRITE);

		if (!mr)
			err(1, "ibv_reg_mr");
		ask(id);
		expect(RDMA_CM_EVENT_REJECTED);
		rdma_destroy_qp(id);
		must(!rdma_destroy_id(id));
		if (end.fixed) {
			must(!ibv_dereg_mr(mr));
			free(pool);
		}
	}
	end_barrier();
	listen_and_establish(RETRY_FOREVER);
	return 0;
}

/* clang-format off */
static const struct named_case cases[] = {
	CASE(one_sided_disconnect), CASE(no_rnr_retry), CASE(long_rnr_timer),
	CASE(dropped_privileges), CASE(short_backlog), CASE(leaked_regions), {},
};
/* clang-format on */

int main(int argc, char **argv)
{
	/* A port of its own, so that an earlier run's late packets find no listener. */
	address.sin_port = htons(20000 + getpid() % 10000);
	inet_pton(AF_INET, GUEST, &address.sin_addr);
	return run_ends(cases, argv + 1);
}
