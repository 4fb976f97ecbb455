// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The other calls for which a shim has hooks. */
#include <libibverbs/trace_create.h>

/* The three forms of ibv_reg_mr() may or may not reach each other through the preload. */
static __thread bool registering __attribute__((tls_model("initial-exec")));

#define REGISTER_ONCE(call, iova)                                                            \
	({                                                                                   \
		bool nested_ = registering;                                                  \
		struct ibv_mr *mr_;                                                          \
                                                                                             \
		registering = true;                                                          \
		mr_ = nested_ ? (call) :                                                     \
				RDMA_TRACE_CALL(call, registered_mr, pd, addr, length, iova, \
						access);                                     \
		registering = nested_;                                                       \
		mr_;                                                                         \
	})

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	return REGISTER_ONCE(ibv_reg_mr_untraced(pd, addr, length, access), (uintptr_t)addr);
}

struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			       int access)
{
	return REGISTER_ONCE(ibv_reg_mr_iova_untraced(pd, addr, length, iova, access), iova);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
				unsigned int access)
{
	return REGISTER_ONCE(ibv_reg_mr_iova2_untraced(pd, addr, length, iova, access), iova);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
				 int fd, int access)
{
	return RDMA_TRACE_CALL(ibv_reg_dmabuf_mr_untraced(pd, offset, length, iova, fd, access),
			       registered_dmabuf_mr, __func__, pd, offset, length, iova, fd,
			       access);
}

int ibv_rereg_mr(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		 int access)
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

	return hooks ? hooks->destroy_comp_channel(ibv_destroy_comp_channel_untraced, channel) :
		       ibv_destroy_comp_channel_untraced(channel);
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq, void **cq_context)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	return hooks ? hooks->get_cq_event(ibv_get_cq_event_untraced, channel, cq, cq_context) :
		       ibv_get_cq_event_untraced(channel, cq, cq_context);
}

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	const struct rdma_trace_hooks *hooks = rdma_trace_hooks();

	return hooks ? hooks->get_async_event(ibv_get_async_event_untraced, context, event) :
		       ibv_get_async_event_untraced(context, event);
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned int count)
{
	if (rdma_trace_hooks())
		rdma_trace_hooks()->acking_cq_events(cq, count);
	ibv_ack_cq_events_untraced(cq, count);
}

void ibv_ack_async_event(struct ibv_async_event *event)
{
	if (rdma_trace_hooks())
		rdma_trace_hooks()->acking_async_event(event);
	ibv_ack_async_event_untraced(event);
}

struct ibv_cq_ex *mlx5dv_create_cq(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr,
				   void *dv)
{
	return RDMA_TRACE_CREATE(mlx5dv_create_cq_untraced(context, attr, dv), cq, context, attr);
}

struct ibv_qp *mlx5dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
				void *dv)
{
	return RDMA_TRACE_CREATE(mlx5dv_create_qp_untraced(context, attr, dv), qp, context, attr);
}

struct ibv_wq *mlx5dv_create_wq(struct ibv_context *context, struct ibv_wq_init_attr *attr,
				void *dv)
{
	return RDMA_TRACE_CREATE(mlx5dv_create_wq_untraced(context, attr, dv), wq, context, attr);
}

struct ibv_qp *mlx4dv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
				void *dv)
{
	return RDMA_TRACE_CREATE(mlx4dv_create_qp_untraced(context, attr, dv), qp, context, attr);
}

struct ibv_qp *hnsdv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
			       void *dv)
{
	return RDMA_TRACE_CREATE(hnsdv_create_qp_untraced(context, attr, dv), qp, context, attr);
}

struct ibv_cq_ex *efadv_create_cq(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr,
				  void *dv, uint32_t size)
{
	return RDMA_TRACE_CREATE(efadv_create_cq_untraced(context, attr, dv, size), cq, context,
				 attr);
}

struct ibv_qp *efadv_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr,
				  void *dv, uint32_t size)
{
	return RDMA_TRACE_CREATE(efadv_create_qp_ex_untraced(context, attr, dv, size), qp, context,
				 attr);
}

struct ibv_mr *mlx5dv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access, int dv)
{
	return RDMA_TRACE_CALL(
		mlx5dv_reg_dmabuf_mr_untraced(pd, offset, length, iova, fd, access, dv),
		registered_dmabuf_mr, __func__, pd, offset, length, iova, fd, access);
}

struct ibv_qp *efadv_create_driver_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr,
				      uint32_t type)
{
	return RDMA_TRACE_CREATE(efadv_create_driver_qp_untraced(pd, attr, type), plain_qp, pd,
				 attr);
}
