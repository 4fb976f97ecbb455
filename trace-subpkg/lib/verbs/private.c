// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * All that reads libibverbs's private structures, and so the one reason that the
 * releases must match. The shim of ABI 1 has no hooks for the control verbs.
 */
#include <config.h>

#include <libibverbs/ibverbs.h>

#include "real.h"

#define SWAP(verb) (real->verb = ops->verb, ops->verb = ours->verb)

void private_wrap(struct ibv_context *context, const struct control_verbs *ours,
		  struct control_verbs *real)
{
	struct verbs_context_ops *ops = &verbs_get_ctx(context)->priv->ops;

	SWAP(free_context);
	SWAP(alloc_pd);
	SWAP(import_pd);
	SWAP(dealloc_pd);
	SWAP(unimport_pd);
#if RDMA_TRACE_UPSTREAM_MAJOR >= 65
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

const char *private_provider_name(const struct ibv_device *device)
{
	return verbs_get_device(device)->ops->name;
}

bool private_has_kernel_driver(const struct ibv_device *device)
{
	return verbs_get_device(device)->sysfs;
}

struct ibv_qp_ex *private_qp_ex(struct ibv_qp *qp)
{
	struct verbs_qp *whole = (struct verbs_qp *)qp;

	return whole->comp_mask & VERBS_QP_EX ? &whole->qp_ex : NULL;
}
