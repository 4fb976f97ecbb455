// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* All that reads libibverbs's private structures. trace_abi2.h says why it is here. */
#include <config.h>

#include <stdio.h>

#include "ibverbs.h"
#include "trace_hooks.h"

#if TRACE_HAS_LOADER
#define SWAP(verb) (real->verb = ops->verb, ops->verb = ours->verb)

static void wrap(struct ibv_context *context, const struct rdma_trace_control *ours,
		 struct rdma_trace_control *real)
{
	struct verbs_context_ops *ops = &verbs_get_ctx(context)->priv->ops;

	SWAP(free_context);
	SWAP(alloc_pd);
	SWAP(import_pd);
	SWAP(dealloc_pd);
	SWAP(unimport_pd);
#ifndef WITHOUT_reg_mr_ex
	SWAP(reg_mr_ex);
#endif
	SWAP(import_mr);
	SWAP(unimport_mr);
	SWAP(create_cq);
	SWAP(resize_cq);
	SWAP(destroy_cq);
	SWAP(create_srq);
	SWAP(modify_srq);
	SWAP(destroy_srq);
	SWAP(create_qp);
	SWAP(modify_qp);
	SWAP(destroy_qp);
	SWAP(create_ah);
	SWAP(destroy_ah);
	SWAP(attach_mcast);
	SWAP(detach_mcast);

	/* A struct verbs_mr begins with its struct ibv_mr. */
	real->dereg_mr = (typeof(real->dereg_mr))ops->dereg_mr;
	ops->dereg_mr = (typeof(ops->dereg_mr))ours->dereg_mr;
}

static void describe(const struct ibv_context *context, struct rdma_trace_device *out)
{
	*out = (struct rdma_trace_device){ .release = RDMA_TRACE_UPSTREAM };
	if (!context)
		return;
	out->has_kernel_driver = verbs_get_device(context->device)->sysfs;
	snprintf(out->provider, sizeof(out->provider), "%s",
		 verbs_get_device(context->device)->ops->name);
}

const struct rdma_trace_verbs2 rdma_trace_verbs = {
	{ _ibv_query_gid_ex }, describe, wrap, ibv_qp_to_qp_ex
};
#endif
