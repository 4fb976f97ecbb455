// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Hands the control verbs of the devices that it knows to the trace library. */
#include <libibverbs/trace_shim.h>

static struct rdma_trace_control library;
static bool has_library;
/* The trace library's form of ibv_close_device() has no result. */
static __thread int close_result __attribute__((tls_model("initial-exec")));

static bool is_traced(const struct ibv_context *context)
{
	return __atomic_load_n(&has_library, __ATOMIC_ACQUIRE) && library.knows(context);
}

#define ROUTE(verb, context) (is_traced(context) ? library.verb : ibv_##verb##_untraced)

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	return ROUTE(alloc_pd, context)(context);
}

struct ibv_pd *ibv_import_pd(struct ibv_context *context, uint32_t handle)
{
	return ROUTE(import_pd, context)(context, handle);
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
	return ROUTE(dealloc_pd, pd->context)(pd);
}

void ibv_unimport_pd(struct ibv_pd *pd)
{
	ROUTE(unimport_pd, pd->context)(pd);
}

struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *attr)
{
	return ROUTE(reg_mr_ex, pd->context)(pd, attr);
}

struct ibv_mr *ibv_import_mr(struct ibv_pd *pd, uint32_t handle)
{
	return ROUTE(import_mr, pd->context)(pd, handle);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	return ROUTE(dereg_mr, mr->context)(mr);
}

void ibv_unimport_mr(struct ibv_mr *mr)
{
	ROUTE(unimport_mr, mr->context)(mr);
}

int ibv_resize_cq(struct ibv_cq *cq, int cqe)
{
	return ROUTE(resize_cq, cq->context)(cq, cqe);
}

int ibv_destroy_cq(struct ibv_cq *cq)
{
	return ROUTE(destroy_cq, cq->context)(cq);
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr)
{
	return ROUTE(create_srq, pd->context)(pd, attr);
}

int ibv_modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask)
{
	return ROUTE(modify_srq, srq->context)(srq, attr, mask);
}

int ibv_destroy_srq(struct ibv_srq *srq)
{
	return ROUTE(destroy_srq, srq->context)(srq);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	return ROUTE(create_qp, pd->context)(pd, attr);
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	return ROUTE(modify_qp, qp->context)(qp, attr, mask);
}

int ibv_destroy_qp(struct ibv_qp *qp)
{
	return ROUTE(destroy_qp, qp->context)(qp);
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	return ROUTE(create_ah, pd->context)(pd, attr);
}

int ibv_destroy_ah(struct ibv_ah *ah)
{
	return ROUTE(destroy_ah, ah->context)(ah);
}

int ibv_attach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return ROUTE(attach_mcast, qp->context)(qp, gid, lid);
}

int ibv_detach_mcast(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid)
{
	return ROUTE(detach_mcast, qp->context)(qp, gid, lid);
}

int ibv_close_device(struct ibv_context *context)
{
	if (!is_traced(context))
		return ibv_close_device_untraced(context);
	library.free_context(context);
	return close_result;
}

static void free_context(struct ibv_context *context)
{
	close_result = ibv_close_device_untraced(context);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
			     struct ibv_comp_channel *channel, int vector)
{
	struct ibv_cq *cq;

	if (!is_traced(context))
		return ibv_create_cq_untraced(context, cqe, cq_context, channel, vector);
	cq = library.create_cq(context, cqe, channel, vector);
	if (cq)
		cq->cq_context = cq_context;
	return cq;
}

static struct ibv_cq *create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int vector)
{
	return ibv_create_cq_untraced(context, cqe, NULL, channel, vector);
}

void control_wrap(struct ibv_context *context, const struct rdma_trace_control *ours,
		  struct rdma_trace_control *real)
{
#define REAL(verb) .verb = ibv_##verb##_untraced
	*real = (struct rdma_trace_control){
		.free_context = free_context,
		.create_cq = create_cq,
		REAL(alloc_pd),
		REAL(import_pd),
		REAL(dealloc_pd),
		REAL(unimport_pd),
		REAL(reg_mr_ex),
		REAL(import_mr),
		REAL(dereg_mr),
		REAL(unimport_mr),
		REAL(resize_cq),
		REAL(destroy_cq),
		REAL(create_srq),
		REAL(modify_srq),
		REAL(destroy_srq),
		REAL(create_qp),
		REAL(modify_qp),
		REAL(destroy_qp),
		REAL(create_ah),
		REAL(destroy_ah),
		REAL(attach_mcast),
		REAL(detach_mcast),
	};
	/* They are the same for every device, so threads that race store the same values. */
	if (!__atomic_load_n(&has_library, __ATOMIC_ACQUIRE))
		library = *ours;
	__atomic_store_n(&has_library, true, __ATOMIC_RELEASE);
}
