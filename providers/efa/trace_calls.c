// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* efa's calls that bypass the context's function table. The preload compiles this too. */
#ifndef RDMA_TRACE_PRELOAD_H
#define RDMA_TRACE_WRAPPERS
#include "trace_sites.h"
#endif

#include <libibverbs/trace_create.h>

/* One patch brings all three. */
#if TRACE_HAS_LOADER && !defined(WITHOUT_efadv_create_cq)
struct ibv_cq_ex *efadv_create_cq(struct ibv_context *ibvctx, struct ibv_cq_init_attr_ex *attr_ex,
				  struct efadv_cq_init_attr *efa_attr, uint32_t inlen)
{
	return RDMA_TRACE_CREATE(efadv_create_cq_untraced(ibvctx, attr_ex, efa_attr, inlen), cq,
				 ibvctx, attr_ex);
}

struct ibv_qp *efadv_create_driver_qp(struct ibv_pd *ibvpd, struct ibv_qp_init_attr *attr,
				      uint32_t driver_qp_type)
{
	return RDMA_TRACE_CREATE(efadv_create_driver_qp_untraced(ibvpd, attr, driver_qp_type),
				 plain_qp, ibvpd, attr);
}

struct ibv_qp *efadv_create_qp_ex(struct ibv_context *ibvctx, struct ibv_qp_init_attr_ex *attr_ex,
				  struct efadv_qp_init_attr *efa_attr, uint32_t inlen)
{
	return RDMA_TRACE_CREATE(efadv_create_qp_ex_untraced(ibvctx, attr_ex, efa_attr, inlen), qp,
				 ibvctx, attr_ex);
}
#endif

#if TRACE_HAS_LOADER && !defined(WITHOUT_efadv_query_cq)
int efadv_query_cq(struct ibv_cq *ibvcq, struct efadv_cq_attr *attr, uint32_t inlen)
{
	return RDMA_TRACE_CALL(efadv_query_cq_untraced(ibvcq, attr, inlen), exposed_efa_cq, ibvcq,
			       attr);
}
#endif
