// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Both ends of three connection attempts, on one event channel: accepted,
 * rejected, and to a port where nobody listens. Then calls that fail.
 */
#include <rdma/rdma_cma.h>

#include "common/rc.h"

#define PORT 7001
#define TIMEOUT_MS 60000

static struct rdma_event_channel *channel;
static struct ibv_context *context;

static struct sockaddr *address(uint16_t port)
{
	static struct sockaddr_in self;

	self = own_address(context, port);
	return (struct sockaddr *)&self;
}

static struct rdma_cm_id *new_id(void)
{
	struct rdma_cm_id *id;

	must(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	return id;
}

static struct rdma_cm_id *expect(enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	must(!rdma_get_cm_event(channel, &event));
	if (event->event != type)
		errx(1, "%s, not %s", rdma_event_str(event->event), rdma_event_str(type));
	id = event->id;
	must(!rdma_ack_cm_event(event));
	return id;
}

static void add_qp(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr init = { .cap = default_caps(), .qp_type = IBV_QPT_RC };

	must(!rdma_create_qp(id, NULL, &init));
}

static struct rdma_cm_id *request(uint16_t port)
{
	struct rdma_conn_param param = {
		.private_data = "a secret",
		.private_data_len = 8,
		.responder_resources = 1,
		.initiator_depth = 2,
		.retry_count = 3,
		.rnr_retry_count = 4,
	};
	struct rdma_cm_id *id = new_id();

	must(!rdma_resolve_addr(id, NULL, address(port), TIMEOUT_MS));
	expect(RDMA_CM_EVENT_ADDR_RESOLVED);
	must(!rdma_resolve_route(id, TIMEOUT_MS + 1));
	expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
	add_qp(id);
	must(!rdma_connect(id, &param));
	return id;
}

static void destroy(struct rdma_cm_id *id)
{
	if (id->qp)
		rdma_destroy_qp(id);
	must(!rdma_destroy_id(id));
}

static void accepted(void)
{
	struct rdma_conn_param param = { .responder_resources = 2, .rnr_retry_count = 5 };
	struct rdma_cm_id *client = request(PORT);
	struct rdma_cm_id *server = expect(RDMA_CM_EVENT_CONNECT_REQUEST);

	add_qp(server);
	must(!rdma_accept(server, &param));
	expect(RDMA_CM_EVENT_ESTABLISHED);
	expect(RDMA_CM_EVENT_ESTABLISHED);
	printf("{\"client\": %u, \"server\": %u}\n", client->qp->qp_num, server->qp->qp_num);
	must(!rdma_disconnect(client));
	expect(RDMA_CM_EVENT_DISCONNECTED);
	must(!rdma_disconnect(server));
	expect(RDMA_CM_EVENT_DISCONNECTED);
	destroy(client);
	destroy(server);
}

static void rejected(void)
{
	struct rdma_cm_id *client = request(PORT);
	struct rdma_cm_id *server = expect(RDMA_CM_EVENT_CONNECT_REQUEST);

	must(!rdma_reject(server, "no", 2));
	expect(RDMA_CM_EVENT_REJECTED);
	destroy(client);
	destroy(server);

	request(PORT + 1);
	destroy(expect(RDMA_CM_EVENT_REJECTED));
}

static void refused(struct rdma_cm_id *listener)
{
	struct rdma_conn_param param = { .qp_num = 99 };
	struct sockaddr nonsense = { .sa_family = AF_UNIX };
	struct rdma_cm_id *id = new_id();

	must(rdma_bind_addr(id, address(PORT)));
	must(rdma_resolve_addr(id, NULL, &nonsense, TIMEOUT_MS));
	must(rdma_resolve_route(listener, TIMEOUT_MS));
	must(rdma_connect(listener, &param));
	must(rdma_accept(listener, &param));
	must(rdma_reject(id, NULL, 0));
	must(rdma_disconnect(id));
	destroy(id);
}

int main(void)
{
	struct rdma_cm_id *listener;

	context = open_first_device();
	channel = must(rdma_create_event_channel());
	listener = new_id();
	must(!rdma_bind_addr(listener, address(PORT)));
	must(!rdma_listen(listener, 9));
	accepted();
	rejected();
	refused(listener);
	destroy(listener);
	return 0;
}
