/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Providers write sizes back into a create call's attributes, even when it fails.
 * So the attributes are copied first. A program built with older headers has
 * shorter structures: their later members are read only if comp_mask names them.
 */
#ifndef RDMA_TRACE_CREATE_H
#define RDMA_TRACE_CREATE_H

#include <string.h>

#include <infiniband/verbs.h>

#include "trace_shim.h"

static inline void rdma_trace_copy_cq(struct ibv_cq_init_attr_ex *asked,
				      const struct ibv_cq_init_attr_ex *attr)
{
	memcpy(asked, attr, offsetof(typeof(*attr), flags));
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS)
		asked->flags = attr->flags;
}

static inline void rdma_trace_copy_qp(struct ibv_qp_init_attr_ex *asked,
				      const struct ibv_qp_init_attr_ex *attr)
{
	memcpy(asked, attr, offsetof(typeof(*attr), create_flags));
	if (attr->comp_mask & IBV_QP_INIT_ATTR_CREATE_FLAGS)
		asked->create_flags = attr->create_flags;
	if (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
		asked->send_ops_flags = attr->send_ops_flags;
}

static inline void rdma_trace_copy_plain_qp(struct ibv_qp_init_attr *asked,
					    const struct ibv_qp_init_attr *attr)
{
	*asked = *attr;
}

static inline void rdma_trace_copy_wq(struct ibv_wq_init_attr *asked,
				      const struct ibv_wq_init_attr *attr)
{
	memcpy(asked, attr, offsetof(typeof(*attr), create_flags));
	if (attr->comp_mask & IBV_WQ_INIT_ATTR_FLAGS)
		asked->create_flags = attr->create_flags;
}

/* Whether the event of a success has the sizes given. A CQ holds that size itself. */
enum {
	RDMA_TRACE_GIVEN_cq = false,
	RDMA_TRACE_GIVEN_qp = true,
	RDMA_TRACE_GIVEN_plain_qp = true,
	RDMA_TRACE_GIVEN_wq = true,
};

/* As RDMA_TRACE_CALL(), for the hook created_KIND. */
#define RDMA_TRACE_CREATE(call, kind, owner, attr)                                              \
	({                                                                                      \
		const struct rdma_trace_hooks *hooks_ = (attr) ? rdma_trace_hooks() : NULL;     \
		int64_t begun_ = 0;                                                             \
		typeof(*(attr)) asked_;                                                         \
		typeof(call) result_;                                                           \
                                                                                                \
		if (hooks_) {                                                                   \
			rdma_trace_copy_##kind(&asked_, attr);                                  \
			begun_ = hooks_->begin();                                               \
		}                                                                               \
		result_ = call;                                                                 \
		if (hooks_)                                                                     \
			hooks_->created_##kind(                                                 \
				begun_, __func__, owner,                                        \
				RDMA_TRACE_GIVEN_##kind &&result_ ? (attr) : &asked_, result_); \
		result_;                                                                        \
	})

#endif
