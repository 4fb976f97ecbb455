// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verbs that no context's function table sees. The preload compiles this too. */
#ifndef RDMA_TRACE_PRELOAD_H
#include <config.h>

#include <util/symver.h>

#include "trace_hooks.h"
#endif

#if TRACE_HAS_LOADER

struct ibv_context *verbs_open_device(struct ibv_device *device, void *private_data)
{
	rdma_trace_start(false);
	return RDMA_TRACE_CALL(verbs_open_device_untraced(device, private_data), opened_device,
			       "ibv_open_device", &rdma_trace_verbs, device);
}

struct ibv_context *ibv_import_device(int cmd_fd)
{
	rdma_trace_start(false);
	return RDMA_TRACE_CALL(ibv_import_device_untraced(cmd_fd), opened_device,
			       "ibv_import_device", &rdma_trace_verbs, NULL);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
				unsigned int access)
{
	return RDMA_TRACE_CALL(ibv_reg_mr_iova2_untraced(pd, addr, length, iova, access),
			       registered_mr, pd, addr, length, iova, access);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				 int fd, int access)
{
	return RDMA_TRACE_CALL(ibv_reg_dmabuf_mr_untraced(pd, offset, length, iova, fd, access),
			       registered_dmabuf_mr, "ibv_reg_dmabuf_mr", pd, offset, length, iova,
			       fd, access);
}

LATEST_SYMVER_FUNC(ibv_rereg_mr, 1_1, "IBVERBS_1.1", int, struct ibv_mr *mr, int flags,
		   struct ibv_pd *pd, void *addr, size_t length, int access)
{
	return RDMA_TRACE_CALL(ibv_rereg_mr_untraced(mr, flags, pd, addr, length, access),
			       reregistered_mr, mr, flags, pd, addr, length, access);
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context)
{
	return RDMA_TRACE_CALL(ibv_create_comp_channel_untraced(context), created_comp_channel,
			       context);
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	if (!hooks)
		return ibv_destroy_comp_channel_untraced(channel);
	return hooks->destroy_comp_channel(ibv_destroy_comp_channel_untraced, channel);
}

LATEST_SYMVER_FUNC(ibv_get_cq_event, 1_1, "IBVERBS_1.1", int, struct ibv_comp_channel *channel,
		   struct ibv_cq **cq, void **cq_context)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	if (!hooks)
		return ibv_get_cq_event_untraced(channel, cq, cq_context);
	return hooks->get_cq_event(ibv_get_cq_event_untraced, channel, cq, cq_context);
}

LATEST_SYMVER_FUNC(ibv_get_async_event, 1_1, "IBVERBS_1.1", int, struct ibv_context *context,
		   struct ibv_async_event *event)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	if (!hooks)
		return ibv_get_async_event_untraced(context, event);
	return hooks->get_async_event(ibv_get_async_event_untraced, context, event);
}

/* These two hooks come first: once acknowledged, the object may be gone. */
LATEST_SYMVER_FUNC(ibv_ack_cq_events, 1_1, "IBVERBS_1.1", void, struct ibv_cq *cq,
		   unsigned int nevents)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	if (hooks)
		hooks->acking_cq_events(cq, nevents);
	ibv_ack_cq_events_untraced(cq, nevents);
}

LATEST_SYMVER_FUNC(ibv_ack_async_event, 1_1, "IBVERBS_1.1", void, struct ibv_async_event *event)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	if (hooks)
		hooks->acking_async_event(event);
	ibv_ack_async_event_untraced(event);
}

#endif
