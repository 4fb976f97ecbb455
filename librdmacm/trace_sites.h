/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the wrappers of librdmacm share. */
#ifndef RDMACM_TRACE_SITES_H
#define RDMACM_TRACE_SITES_H

#include <arpa/inet.h>
#include <unistd.h>

#include <libibverbs/trace_call.h>

#include "trace_hooks.h"

#define RDMA_CATALOGUE "librdmacm/events.h"
#include <libibverbs/trace_expand.h>

struct cm_address {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

/* Copied, because the id may be gone by the time a call returns. */
struct cm_ends {
	char dev[IBV_SYSFS_NAME_MAX];
	struct cm_address src, dst;
};

RDMA_TRACE_HIDDEN void cm_trace_address(struct cm_address *out, const struct sockaddr *addr);
RDMA_TRACE_HIDDEN void cm_trace_ends(struct cm_ends *ends, const struct rdma_cm_id *id);

/* Initializers for the fields of F_CM_ID, F_CM_ENDS and CM_PARAM_FIELDS. */
#define CM_ID(cm_id) .pid = getpid(), .id = (uintptr_t)(cm_id)
#define CM_ENDS(cm_id, ends) \
	CM_ID(cm_id), .dev = (ends).dev, .src_addr = (ends).src.text, .dst_addr = (ends).dst.text
#define CM_PARAM(param, name) .name = (param) ? (param)->name : RDMA_ABSENT
#define CM_PARAMS(param)                                                        \
	CM_PARAM(param, responder_resources), CM_PARAM(param, initiator_depth), \
		CM_PARAM(param, retry_count), CM_PARAM(param, rnr_retry_count), \
		CM_PARAM(param, flow_control), CM_PARAM(param, private_data_len)

static inline int32_t cm_qp_num(const struct rdma_cm_id *id)
{
	return id->qp ? (int32_t)id->qp->qp_num : RDMA_ABSENT;
}

#endif
