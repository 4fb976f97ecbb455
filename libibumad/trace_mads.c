// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Wrappers for sending and receiving MADs. No key and no payload is read. */
#include <arpa/inet.h>
#include <string.h>

#include <infiniband/umad_sa.h>
#include <infiniband/umad_sm.h>

#include "trace_sites.h"

#define WANTED(event) rdma_trace_wanted(rdma_core_umad, event)

/* The start of the InformInfo attribute, as it is on the wire. */
struct inform_info {
	uint8_t gid[16];
	__be16 lid_range_begin, lid_range_end, reserved;
	uint8_t is_generic, subscribe;
	__be16 type, trap_num;
	__be32 qpn_and_response_time;
};

/* Copied, because a response may let another thread reuse a sender's buffer. */
struct mad {
	struct rdma_core_umad_send_failed e;
	struct ib_mad_addr addr;
	struct inform_info inform;
	bool is_subscription;
};

static void describe_header(struct rdma_core_umad_send_failed *e, const struct umad_hdr *hdr)
{
	uint16_t attr_id = be16toh(hdr->attr_id);
	uint16_t status = be16toh(hdr->status);
	int family = hdr->mgmt_class;

	if (family == UMAD_CLASS_SUBN_DIRECTED_ROUTE) {
		family = UMAD_CLASS_SUBN_LID_ROUTED;
		status &= ~UMAD_SMP_DIRECTION;
	}
	e->mgmt_class = hdr->mgmt_class;
	e->method = hdr->method;
	e->attribute = attr_id <= UMAD_ATTR_INFORM_INFO ? attr_id : UMAD_IN_CLASS(family, attr_id);
	e->tid = (int64_t)be64toh(hdr->tid);
	e->status = status & UMAD_STATUS_CLASS_MASK ? UMAD_IN_CLASS(family, status) : status;
	e->attr_id = attr_id;
	e->attr_mod = be32toh(hdr->attr_mod);
}

static void describe(struct mad *mad, int fd, int agent, void *umad, int length)
{
	const uint8_t *data = umad_get_mad(umad);
	struct umad_hdr hdr;

	memcpy(&mad->addr, umad_get_mad_addr(umad), offsetof(struct ib_mad_addr, pkey_index));
	mad->is_subscription = false;
	mad->e = (typeof(mad->e)){
		.pid = getpid(),
		.fd = fd,
		.agent = agent,
		.mgmt_class = RDMA_ABSENT,
		.method = RDMA_ABSENT,
		.attribute = RDMA_ABSENT,
		.tid = RDMA_ABSENT,
		.lid = be16toh(mad->addr.lid),
		.status = RDMA_ABSENT,
		.attr_id = RDMA_ABSENT,
		.attr_mod = RDMA_ABSENT,
		.qpn = be32toh(mad->addr.qpn),
		.length = length,
	};
	if (length < (int)sizeof(hdr))
		return;
	memcpy(&hdr, data, sizeof(hdr));
	describe_header(&mad->e, &hdr);

	if (hdr.mgmt_class != UMAD_CLASS_SUBN_ADM || mad->e.attribute != UMAD_ATTR_INFORM_INFO ||
	    length < (int)(offsetof(struct umad_sa_packet, data) + sizeof(mad->inform)))
		return;
	memcpy(&mad->inform, data + offsetof(struct umad_sa_packet, data), sizeof(mad->inform));
	mad->is_subscription = true;
}

static void fire_subscription(const struct mad *mad, bool sent)
{
	static const uint8_t no_gid[sizeof(mad->inform.gid)];
	char subscriber[INET6_ADDRSTRLEN] = "", watched[INET6_ADDRSTRLEN] = "";
	bool response = mad->e.method & UMAD_METHOD_RESP_MASK;
	bool peer_subscribes = response == sent;

	if (peer_subscribes && mad->addr.grh_present)
		inet_ntop(AF_INET6, &mad->addr.ib_gid, subscriber, sizeof(subscriber));
	if (memcmp(mad->inform.gid, no_gid, sizeof(no_gid)) != 0)
		inet_ntop(AF_INET6, mad->inform.gid, watched, sizeof(watched));

	rdma_trace_fire(rdma_core_umad, subscription, .pid = mad->e.pid, .fd = mad->e.fd,
			.method = mad->e.method, .tid = mad->e.tid,
			.status = response ? mad->e.status : RDMA_ABSENT,
			.subscribe = mad->inform.subscribe,
			.subscriber_lid = peer_subscribes ? mad->e.lid : RDMA_ABSENT,
			.subscriber_gid = subscriber,
			.subscriber_qpn = be32toh(mad->inform.qpn_and_response_time) >> 8,
			.trap_num = be16toh(mad->inform.trap_num),
			.trap_type = be16toh(mad->inform.type),
			.is_generic = mad->inform.is_generic, .gid = watched,
			.lid_range_begin = be16toh(mad->inform.lid_range_begin),
			.lid_range_end = be16toh(mad->inform.lid_range_end));
}

static __attribute__((noinline)) int traced_send(int fd, int agent, void *umad, int length,
						 int timeout_ms, int retries)
{
	struct mad mad;
	int64_t begun;
	int ret;

	describe(&mad, fd, agent, umad, length);
	mad.e.timeout_ms = timeout_ms;
	mad.e.retries = retries;
	begun = rdma_trace_now();
	ret = umad_send_untraced(fd, agent, umad, length, timeout_ms, retries);
	rdma_trace_call_done(rdma_core_umad, send, &mad.e, begun, rdma_trace_errno_if(ret));
	if (!ret && mad.is_subscription)
		fire_subscription(&mad, true);
	return ret;
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	if (WANTED(send) || WANTED(send_failed) || WANTED(subscription))
		return traced_send(portid, agentid, umad, length, timeout_ms, retries);
	return umad_send_untraced(portid, agentid, umad, length, timeout_ms, retries);
}

static __attribute__((noinline)) void fire_received(int fd, int agent, void *umad, int length)
{
	struct mad mad;

	describe(&mad, fd, agent, umad, length);
	if (umad_status(umad)) {
		rdma_core_umad_unanswered_fire(&mad.e);
		return;
	}
	rdma_core_umad_recv_fire(&mad.e);
	if (mad.is_subscription)
		fire_subscription(&mad, false);
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	int agent;

	if (WANTED(recv_enter) && timeout_ms < 0)
		rdma_trace_fire(rdma_core_umad, recv_enter, getpid(), portid);

	agent = umad_recv_untraced(portid, umad, length, timeout_ms);
	if (agent >= 0) {
		if (WANTED(recv) || WANTED(unanswered) || WANTED(subscription))
			fire_received(portid, agent, umad, *length);
	} else if (agent != -ETIMEDOUT && agent != -EAGAIN && agent != -ENOSPC) {
		rdma_trace_fire(rdma_core_umad, recv_failed, getpid(), portid,
				rdma_trace_errno_if(true));
	}
	return agent;
}
