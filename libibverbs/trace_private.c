// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* All that reads libibverbs's private structures. It is also where its shim is. */
#include <config.h>

#include <stdio.h>

#include "ibverbs.h"
#include "trace_hooks.h"
#include "trace_note.h"

#if TRACE_HAS_LOADER
RDMA_TRACE_SHIM(NULL);

#define SWAP(verb) (real->verb = ops->verb, ops->verb = ours->verb)

static void wrap(struct ibv_context *context, const struct rdma_trace_control *ours,
		 struct rdma_trace_control *real)
{
	struct verbs_context_ops *ops = &verbs_get_ctx(context)->priv->ops;

#define CONTROL(library, result, verb, ...) SWAP(verb);
#include "trace_control.h"
	SWAP(free_context);
	SWAP(create_cq);
#ifndef WITHOUT_reg_mr_ex
	SWAP(reg_mr_ex);
#endif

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

const struct rdma_trace_verbs rdma_trace_verbs = { sizeof(rdma_trace_verbs), _ibv_query_gid_ex,
						   describe, wrap, ibv_qp_to_qp_ex };
#endif
