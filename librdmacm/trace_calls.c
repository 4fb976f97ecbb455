// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Wrappers for the calls on a CM id. */
#include "trace_sites.h"

#define WANTED(call) rdma_trace_call_wanted(rdma_core_cm, call)

/* Makes a call that returns 0, or -1 with errno, and fires its event. */
#define TIMED(call, record, expression)                                                            \
	({                                                                                         \
		int64_t begun = rdma_trace_now();                                                  \
		int ret = (expression);                                                            \
                                                                                                   \
		rdma_trace_call_done(rdma_core_cm, call, record, begun, rdma_trace_errno_if(ret)); \
		ret;                                                                               \
	})

/*
 * A program that only listens has events before it opens a device. This shim
 * is quiet, because libibverbs's will say the same.
 */
static void start_once(void)
{
	static int started;

	if (__atomic_load_n(&started, __ATOMIC_ACQUIRE))
		return;
	rdma_trace_start(true);
	__atomic_store_n(&started, 1, __ATOMIC_RELEASE);
}

struct rdma_event_channel *rdma_create_event_channel(void)
{
	struct rdma_core_cm_create_event_channel e = {
		.format_version = RDMA_TRACE_FORMAT,
	};
	struct rdma_event_channel *channel;
	int64_t begun;

	start_once();
	if (!WANTED(create_event_channel))
		return rdma_create_event_channel_untraced();

	e.pid = getpid();
	begun = rdma_trace_now();
	channel = rdma_create_event_channel_untraced();
	if (channel)
		e.channel = channel->fd;
	rdma_trace_call_done(rdma_core_cm, create_event_channel, &e, begun,
			     rdma_trace_errno_if(!channel));
	return channel;
}

int rdma_create_id2(struct rdma_event_channel *channel, struct rdma_cm_id **id, void *context,
		    enum rdma_port_space ps, enum ibv_qp_type qp_type)
{
	struct rdma_core_cm_create_id e = { .ps = ps };
	int64_t begun;
	int ret;

	start_once();
	if (!WANTED(create_id))
		return rdma_create_id2_untraced(channel, id, context, ps, qp_type);

	e.pid = getpid();
	e.channel = channel ? channel->fd : RDMA_ABSENT;
	begun = rdma_trace_now();
	ret = rdma_create_id2_untraced(channel, id, context, ps, qp_type);
	if (!ret)
		e.id = (uintptr_t)*id;
	rdma_trace_call_done(rdma_core_cm, create_id, &e, begun, rdma_trace_errno_if(ret));
	return ret;
}

int rdma_destroy_id(struct rdma_cm_id *id)
{
	struct rdma_core_cm_destroy_id e;

	rdma_trace_fire(rdma_core_cm, destroy_id_enter, CM_ID(id));
	if (!WANTED(destroy_id))
		return rdma_destroy_id_untraced(id);

	e = (typeof(e)){ CM_ID(id) };
	return TIMED(destroy_id, &e, rdma_destroy_id_untraced(id));
}

/* Only after the call does the id have the port that the kernel chose. */
static int note_ends_if_bound(int ret, struct cm_ends *ends, const struct rdma_cm_id *id)
{
	if (!ret)
		cm_trace_ends(ends, id);
	return ret;
}

int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	struct rdma_core_cm_bind_addr e;
	struct cm_ends ends;

	if (!WANTED(bind_addr))
		return rdma_bind_addr_untraced(id, addr);

	cm_trace_ends(&ends, id);
	cm_trace_address(&ends.src, addr);
	e = (typeof(e)){ CM_ENDS(id, ends) };
	return TIMED(bind_addr, &e,
		     note_ends_if_bound(rdma_bind_addr_untraced(id, addr), &ends, id));
}

int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	struct rdma_core_cm_listen e;
	struct cm_ends ends;

	if (!WANTED(listen))
		return rdma_listen_untraced(id, backlog);

	cm_trace_ends(&ends, id);
	e = (typeof(e)){ CM_ENDS(id, ends), .backlog = backlog };
	return TIMED(listen, &e, note_ends_if_bound(rdma_listen_untraced(id, backlog), &ends, id));
}

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr, struct sockaddr *dst_addr,
		      int timeout_ms)
{
	struct rdma_core_cm_resolve_addr e;
	struct cm_ends ends;

	if (!WANTED(resolve_addr))
		return rdma_resolve_addr_untraced(id, src_addr, dst_addr, timeout_ms);

	cm_trace_ends(&ends, id);
	if (src_addr)
		cm_trace_address(&ends.src, src_addr);
	cm_trace_address(&ends.dst, dst_addr);
	e = (typeof(e)){ CM_ENDS(id, ends), .timeout_ms = timeout_ms };
	return TIMED(resolve_addr, &e,
		     rdma_resolve_addr_untraced(id, src_addr, dst_addr, timeout_ms));
}

int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms)
{
	struct rdma_core_cm_resolve_addr e;
	struct cm_ends ends;

	if (!WANTED(resolve_route))
		return rdma_resolve_route_untraced(id, timeout_ms);

	cm_trace_ends(&ends, id);
	e = (typeof(e)){ CM_ENDS(id, ends), .timeout_ms = timeout_ms };
	return TIMED(resolve_route, &e, rdma_resolve_route_untraced(id, timeout_ms));
}

static void describe_connection(struct rdma_core_cm_connect *e, struct cm_ends *ends,
				const struct rdma_cm_id *id, const struct rdma_conn_param *param)
{
	cm_trace_ends(ends, id);
	*e = (typeof(*e)){ CM_ENDS(id, *ends), CM_PARAMS(param), .qp_num = cm_qp_num(id) };
	if (!id->qp && param)
		e->qp_num = (int32_t)param->qp_num;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	struct rdma_core_cm_connect e;
	struct cm_ends ends;

	if (!WANTED(connect))
		return rdma_connect_untraced(id, conn_param);

	describe_connection(&e, &ends, id, conn_param);
	return TIMED(connect, &e, rdma_connect_untraced(id, conn_param));
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *conn_param)
{
	struct rdma_core_cm_connect e;
	struct cm_ends ends;

	if (!WANTED(accept))
		return rdma_accept_untraced(id, conn_param);

	describe_connection(&e, &ends, id, conn_param);
	return TIMED(accept, &e, rdma_accept_untraced(id, conn_param));
}

static int reject(typeof(rdma_reject) *real, struct rdma_cm_id *id, const void *private_data,
		  uint8_t length)
{
	struct rdma_core_cm_reject e;
	struct cm_ends ends;

	if (!WANTED(reject))
		return real(id, private_data, length);

	cm_trace_ends(&ends, id);
	e = (typeof(e)){ CM_ENDS(id, ends), .private_data_len = length };
	return TIMED(reject, &e, real(id, private_data, length));
}

int rdma_reject(struct rdma_cm_id *id, const void *private_data, uint8_t private_data_len)
{
	return reject(rdma_reject_untraced, id, private_data, private_data_len);
}

int rdma_reject_ece(struct rdma_cm_id *id, const void *private_data, uint8_t private_data_len)
{
	return reject(rdma_reject_ece_untraced, id, private_data, private_data_len);
}

int rdma_establish(struct rdma_cm_id *id)
{
	struct rdma_core_cm_bind_addr e;
	struct cm_ends ends;

	if (!WANTED(establish))
		return rdma_establish_untraced(id);

	cm_trace_ends(&ends, id);
	e = (typeof(e)){ CM_ENDS(id, ends) };
	return TIMED(establish, &e, rdma_establish_untraced(id));
}

int rdma_disconnect(struct rdma_cm_id *id)
{
	struct rdma_core_cm_disconnect e;
	struct cm_ends ends;

	if (!WANTED(disconnect))
		return rdma_disconnect_untraced(id);

	cm_trace_ends(&ends, id);
	e = (typeof(e)){ CM_ENDS(id, ends), .qp_num = cm_qp_num(id) };
	return TIMED(disconnect, &e, rdma_disconnect_untraced(id));
}
