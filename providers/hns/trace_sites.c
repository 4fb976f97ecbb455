// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* hns's sites, and the call that bypasses the context's function table. */
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"

#include <libibverbs/trace_create.h>
#include <libibverbs/trace_define.h>
#include <libibverbs/trace_note.h>

RDMA_TRACE_SHIM(rdma_trace_sites);

#if TRACE_HAS_LOADER && !defined(WITHOUT_hnsdv_create_qp)
RDMA_TRACE_UNTRACED(hnsdv_create_qp);

struct ibv_qp *hnsdv_create_qp(struct ibv_context *context, struct ibv_qp_init_attr_ex *qp_attr,
			       struct hnsdv_qp_init_attr *hns_qp_attr)
{
	return RDMA_TRACE_CREATE(hnsdv_create_qp_untraced(context, qp_attr, hns_qp_attr), qp,
				 context, qp_attr);
}
#endif
