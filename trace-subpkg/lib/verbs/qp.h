/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef RDMA_TRACE_QP_H
#define RDMA_TRACE_QP_H

#include <trace-subpkg/abi/counters.h>
#include "path.h"

struct batch;
struct wr_ops;

struct qp {
	struct object object;
	struct rdma_core_verbs_create_qp e;
	struct qp_state state;
	/* Only as keys: the host may have freed them. */
	const struct ibv_cq *send_cq, *recv_cq;
	/* Whether completions can find it: not while it is being made or destroyed. */
	bool listed;

	/* For the ibv_wr_* calls, guarded by the provider's lock: see wr.c. */
	struct batch *batch;
	const struct wr_ops *real;
	int (*real_complete)(struct ibv_qp_ex *qp);
};

static inline struct qp *qp_of(const void *qp)
{
	return object_find(qp, OBJECT_QP);
}

static inline struct qp_counters *counters_of(const struct qp *qp)
{
	return qp && qp->object.slot ? &qp->object.slot->qp : NULL;
}

#define ON_QP(device, ibqp) .dev = (device)->name, .qp = object_id(ibqp), .qp_num = (ibqp)->qp_num

/*
 * A completion names its QP only by number, and another thread may be
 * destroying that QP. So a device's table of numbers leads to nothing that is
 * ever freed: a value is the QP's slot, if it has one, plus this bit.
 */
#define QP_TAKES_DATAGRAMS ((uintptr_t)1)

static inline uintptr_t qp_by_number(const struct device *device, uint32_t qp_num)
{
	return map_get(&device->qps, (uintptr_t)qp_num + 1);
}

/* It gets no counters unless it is listed afterwards. NULL if there is no memory. */
struct qp *qp_keep(struct device *device, const void *key,
		   const struct rdma_core_verbs_create_qp *e);
/* With the objects locked, for a tool that attaches. */
void qp_start_counting(struct object *object);

/* qp_attr.c */
void show_in_counters(struct qp_counters *counters, const struct qp *qp);
int modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask);
/* For a change that was made without verbs. */
void qp_modified(struct qp *qp, const struct ibv_qp_attr *attr, int mask, int64_t begun);
void dump_qp_attr(const struct qp *qp);

/* wr.c */
void wrap_wr(struct qp *qp, struct ibv_qp_ex *ibqp);
void rewrap_wr_complete(struct qp *qp, struct ibv_qp_ex *ibqp);

#endif
