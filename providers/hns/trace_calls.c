// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hns's calls that bypass the context's function table. The preload compiles this too. */
#ifndef RDMA_TRACE_PRELOAD_H
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"
#endif

#include <libibverbs/trace_create.h>

#if TRACE_HAS_LOADER && !defined(WITHOUT_hnsdv_create_qp)
struct ibv_qp *hnsdv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *qp_attr,
			       struct hnsdv_qp_init_attr *hns_qp_attr)
{
	return RDMA_TRACE_CREATE(hnsdv_create_qp_untraced(context, qp_attr, hns_qp_attr), qp,
				 context, qp_attr);
}
#endif
