/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_CQ_H
#define RDMA_TRACE_CQ_H

#include <trace-subpkg/abi/counters.h>
#include "wrap.h"

struct cq {
	struct object object;
	struct rdma_core_verbs_create_cq e;
	/* Stands in for a completion's QP number, if only one QP ever used the CQ. */
	struct counters_slot *only_qp;
	bool has_many_qps;
	uint32_t events, handle, size;
	/* The IBV_WC_EX_WITH_* parts that can be read after ibv_start_poll(). */
	uint64_t parts;
	int (*real_start_poll)(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr);
	int (*real_next_poll)(struct ibv_cq_ex *cq);
};

static inline struct cq *cq_of(const void *cq)
{
	return object_find(cq, OBJECT_CQ);
}

/* One with no ibcq has the size 0, and gets no counters. False if there is no memory. */
bool cq_keep(struct device *device, const void *key, const struct ibv_cq *ibcq,
	     const struct rdma_core_verbs_create_cq *e);
/* With the objects locked. */
void cq_start_counting(struct object *object);

/* poll.c */
void wrap_extended_poll(struct ibv_cq_ex *cq);

#endif
