// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Wrappers for getting and acknowledging CM events. */
#include "trace_sites.h"

static bool is_error(const struct rdma_cm_event *event)
{
	switch ((int)event->event) {
	case RDMA_CM_EVENT_ADDR_ERROR:
	case RDMA_CM_EVENT_ROUTE_ERROR:
	case RDMA_CM_EVENT_CONNECT_ERROR:
	case RDMA_CM_EVENT_UNREACHABLE:
	case RDMA_CM_EVENT_REJECTED:
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
	case RDMA_CM_EVENT_MULTICAST_ERROR:
#if RDMA_TRACE_UPSTREAM_MAJOR >= 60
	case RDMA_CM_EVENT_ADDRINFO_ERROR:
#endif
		return true;
	default:
		return false;
	}
}

/* The passive end's ESTABLISHED has no parameters, and shows it by QP 0. */
static bool has_peer_parameters(const struct rdma_cm_event *event)
{
	if (event->id->qp_type == IBV_QPT_UD)
		return false;
	return event->event == RDMA_CM_EVENT_CONNECT_REQUEST ||
	       event->event == RDMA_CM_EVENT_CONNECT_RESPONSE ||
	       (event->event == RDMA_CM_EVENT_ESTABLISHED && event->param.conn.qp_num);
}

static void fire_event(const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *peer = has_peer_parameters(event) ? &event->param.conn : NULL;
	struct cm_ends ends;
	struct rdma_core_cm_get_cm_event e = {
		CM_ENDS(event->id, ends),
		CM_PARAMS(peer),
		.event = event->event,
		.status = event->status,
		.reject_reason = RDMA_ABSENT,
		.listen_id = (uintptr_t)event->listen_id,
		.qp_num = RDMA_ABSENT,
		.remote_qpn = peer ? (int32_t)peer->qp_num : RDMA_ABSENT,
	};

	cm_trace_ends(&ends, event->id);
	/* At other times, another thread may be destroying the QP. */
	if (event->event == RDMA_CM_EVENT_ESTABLISHED)
		e.qp_num = cm_qp_num(event->id);
	if (event->event == RDMA_CM_EVENT_ESTABLISHED && event->id->qp_type == IBV_QPT_UD)
		e.remote_qpn = (int32_t)event->param.ud.qp_num;
	if (event->event == RDMA_CM_EVENT_REJECTED) {
		e.private_data_len = event->param.conn.private_data_len;
		if (event->status > 0)
			e.reject_reason = event->status;
	}

	if (is_error(event))
		rdma_core_cm_cm_error_fire(&e);
	else
		rdma_core_cm_get_cm_event_fire(&e);
}

int rdma_get_cm_event(struct rdma_event_channel *channel, struct rdma_cm_event **event)
{
	/* The channel may be destroyed while this thread waits on it. */
	int fd = channel ? channel->fd : RDMA_ABSENT;
	int ret;

	if (rdma_trace_wanted(rdma_core_cm, get_cm_event_enter) && rdma_trace_fd_blocks(fd))
		rdma_trace_fire(rdma_core_cm, get_cm_event_enter, getpid(), fd);

	ret = rdma_get_cm_event_untraced(channel, event);
	if (ret) {
		if (errno != EAGAIN)
			rdma_trace_fire(rdma_core_cm, get_cm_event_failed, getpid(), fd, errno);
	} else if (rdma_trace_wanted(rdma_core_cm, get_cm_event) ||
		   rdma_trace_wanted(rdma_core_cm, cm_error)) {
		fire_event(*event);
	}
	return ret;
}

int rdma_ack_cm_event(struct rdma_cm_event *event)
{
	if (event)
		rdma_trace_fire(rdma_core_cm, ack_cm_event, CM_ID(event->id), .event = event->event,
				.listen_id = (uintptr_t)event->listen_id);
	return rdma_ack_cm_event_untraced(event);
}
