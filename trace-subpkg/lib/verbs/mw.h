/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_MW_H
#define RDMA_TRACE_MW_H

#include "wrap.h"

/* Fills in all but the new key and the duration. */
void describe_binding(struct rdma_core_verbs_bind_mw *e, const struct ibv_qp *qp,
		      const struct ibv_mw *mw, uint64_t wr_id, unsigned int send_flags,
		      const struct ibv_mw_bind_info *info);

#endif
