// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The shim wraps rdma_create_id2(), which is not exported. The preload wraps its public caller. */
#include <librdmacm/trace_hooks.h>

int rdma_create_id2_untraced(struct rdma_event_channel *channel, struct rdma_cm_id **id,
			     void *context, enum rdma_port_space ps, enum ibv_qp_type unused)
{
	return rdma_create_id_untraced(channel, id, context, ps);
}

int rdma_create_id(struct rdma_event_channel *channel, struct rdma_cm_id **id, void *context,
		   enum rdma_port_space ps)
{
	return rdma_create_id2(channel, id, context, ps, IBV_QPT_RC);
}
