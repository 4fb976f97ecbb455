// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Hands the control verbs of the devices that it knows to the trace library. */

static struct rdma_trace_control library;
static bool has_library;
/* The trace library's form of ibv_close_device() has no result. */
static __thread int close_result __attribute__((tls_model("initial-exec")));

static bool is_traced(const struct ibv_context *context)
{
	return __atomic_load_n(&has_library, __ATOMIC_ACQUIRE) && library.knows(context);
}

#define ROUTE(verb, context) (is_traced(context) ? library.verb : ibv_##verb##_untraced)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CONTROL(library, result, verb, context, parameters, arguments) \
	result ibv_##verb parameters                                   \
	{                                                              \
		return ROUTE(verb, context) arguments;                 \
	}
#include <libibverbs/trace_control.h>
/* NOLINTEND(bugprone-macro-parentheses) */

struct ibv_mr *ibv_reg_mr_ex(struct ibv_pd *pd, struct ibv_mr_init_attr *attr)
{
	return ROUTE(reg_mr_ex, pd->context)(pd, attr);
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	return ROUTE(dereg_mr, mr->context)(mr);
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
#define CONTROL(library, result, verb, ...) real->verb = ibv_##verb##_untraced;
#include <libibverbs/trace_control.h>
	real->free_context = free_context;
	real->create_cq = create_cq;
	real->reg_mr_ex = ibv_reg_mr_ex_untraced;
	real->dereg_mr = ibv_dereg_mr_untraced;
	/* They are the same for every device, so threads that race store the same values. */
	if (!__atomic_load_n(&has_library, __ATOMIC_ACQUIRE))
		library = *ours;
	__atomic_store_n(&has_library, true, __ATOMIC_RELEASE);
}
