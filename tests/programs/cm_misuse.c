// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cm_misuse NAME ADDRESS: connects to itself through librdmacm, with one mistake. */
#include <arpa/inet.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

#include "common/cases.h"
#include "common/rc.h"

static uint16_t port = 18601;
static struct rdma_event_channel *channel;
static struct sockaddr_in address = { .sin_family = AF_INET };

static struct rdma_cm_id *new_id(void)
{
	struct rdma_cm_id *id;

	must(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	return id;
}

static struct rdma_cm_event next_event(void)
{
	struct rdma_cm_event *event, copy;

	must(!rdma_get_cm_event(channel, &event));
	copy = *event;
	puts(rdma_event_str(copy.event));
	must(!rdma_ack_cm_event(event));
	return copy;
}

static void add_qp(struct rdma_cm_id *id)
{
	struct ibv_qp_init_attr init = { .cap = default_caps(), .qp_type = IBV_QPT_RC };

	must(!rdma_create_qp(id, NULL, &init));
}

static struct rdma_cm_id *resolving(void)
{
	struct rdma_cm_id *id = new_id();

	must(!rdma_resolve_addr(id, NULL, (struct sockaddr *)&address, 10000));
	return id;
}

static struct rdma_cm_id *ready_to_connect(void)
{
	struct rdma_cm_id *id = resolving();

	must(next_event().event == RDMA_CM_EVENT_ADDR_RESOLVED);
	must(!rdma_resolve_route(id, 10000));
	must(next_event().event == RDMA_CM_EVENT_ROUTE_RESOLVED);
	add_qp(id);
	return id;
}

static struct rdma_cm_event request_connection(void)
{
	must(!rdma_connect(ready_to_connect(), NULL));
	return next_event();
}

static int bind_new_id(struct sockaddr_in local)
{
	return rdma_bind_addr(new_id(), (struct sockaddr *)&local);
}

static struct rdma_cm_id *request_to_listener(void)
{
	struct rdma_cm_id *listener = new_id();

	must(!rdma_bind_addr(listener, (struct sockaddr *)&address));
	must(!rdma_listen(listener, 1));
	return request_connection().id;
}

static void *destroy(void *id)
{
	rdma_destroy_id(id);
	return NULL;
}

/* In a thread, so that the next case can run. */
static void destroy_with_event(struct rdma_cm_id *id)
{
	struct rdma_cm_event *event;
	pthread_t thread;

	must(!rdma_get_cm_event(channel, &event));
	must(!pthread_create(&thread, NULL, destroy, id));
	sleep(1);
}

static int run_case(char **words)
{
	static const char data[UINT8_MAX];
	struct rdma_conn_param wordy = { .private_data = data, .private_data_len = 200 };
	struct rdma_cm_id *id;

	if (!words[0] || !words[1] || !inet_pton(AF_INET, words[1], &address.sin_addr))
		errx(2, "usage: cm_misuse NAME ADDRESS");
	address.sin_port = htons(port++);
	channel = must(rdma_create_event_channel());
	if (!strcmp(words[0], "no_listener")) {
		request_connection();
	} else if (!strcmp(words[0], "rejected")) {
		must(!rdma_reject(request_to_listener(), "no", 3));
		next_event();
	} else if (!strcmp(words[0], "long_request")) {
		must(rdma_connect(ready_to_connect(), &wordy));
	} else if (!strcmp(words[0], "long_reply")) {
		id = request_to_listener();
		add_qp(id);
		must(rdma_accept(id, &wordy));
	} else if (!strcmp(words[0], "long_refusal")) {
		must(rdma_reject(request_to_listener(), data, wordy.private_data_len));
	} else if (!strcmp(words[0], "deep_request")) {
		must(rdma_connect(ready_to_connect(),
				  &(struct rdma_conn_param){ .initiator_depth = 200 }));
	} else if (!strcmp(words[0], "no_route")) {
		if (!rdma_resolve_addr(new_id(), NULL, (struct sockaddr *)&address, 10000))
			next_event();
	} else if (!strcmp(words[0], "unacked_event")) {
		destroy_with_event(resolving());
	} else if (!strcmp(words[0], "unacked_error")) {
		id = ready_to_connect();
		must(!rdma_connect(id, NULL));
		destroy_with_event(id);
	} else if (!strcmp(words[0], "bind")) {
		must(bind_new_id(address));
	} else if (!strcmp(words[0], "second_listener")) {
		must(!bind_new_id(address));
		address.sin_addr.s_addr = INADDR_ANY;
		must(bind_new_id(address));
	} else if (!strcmp(words[0], "same_source")) {
		must(!bind_new_id(address));
		must(rdma_resolve_addr(new_id(), (struct sockaddr *)&address,
				       (struct sockaddr *)&address, 10000));
	} else if (!strcmp(words[0], "late_listener")) {
		request_connection();
		id = request_to_listener();
		add_qp(id);
		must(!rdma_accept(id, NULL));
		must(next_event().event == RDMA_CM_EVENT_ESTABLISHED);
		return next_event().event != RDMA_CM_EVENT_ESTABLISHED;
	} else {
		errx(2, "there is no case %s", words[0]);
	}
	return 1;
}

int main(int argc, char **argv)
{
	return run_cases(argv + 1, true, run_case);
}
