/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What ABI 2 adds to trace_abi.h, and as fixed as that: the shim reaches into
 * libibverbs's private structures itself, so any release of the library serves it.
 * It says so by a second note, which a library of ABI 1 passes over. The verbs
 * that it gives to opened_device() are then a struct rdma_trace_verbs2.
 */
#ifndef RDMA_TRACE_ABI2_H
#define RDMA_TRACE_ABI2_H

#include <stdbool.h>

#include <infiniband/verbs.h>

#include "trace_abi.h"

#define RDMA_TRACE_NOTE_TYPE2 2

struct ibv_mr_init_attr;

/* The verbs that have no entry in the public tables of verbs.h. */
struct rdma_trace_control {
	/* False for a context that the library has not wrapped. Only it fills this in. */
	bool (*knows)(const struct ibv_context *context);
	void (*free_context)(struct ibv_context *context);
	struct ibv_pd *(*alloc_pd)(struct ibv_context *context);
	struct ibv_pd *(*import_pd)(struct ibv_context *context, uint32_t handle);
	int (*dealloc_pd)(struct ibv_pd *pd);
	void (*unimport_pd)(struct ibv_pd *pd);
	struct ibv_mr *(*reg_mr_ex)(struct ibv_pd *pd, struct ibv_mr_init_attr *attr);
	struct ibv_mr *(*import_mr)(struct ibv_pd *pd, uint32_t handle);
	int (*dereg_mr)(struct ibv_mr *mr);
	void (*unimport_mr)(struct ibv_mr *mr);
	struct ibv_cq *(*create_cq)(struct ibv_context *context, int cqe,
				    struct ibv_comp_channel *channel, int comp_vector);
	int (*resize_cq)(struct ibv_cq *cq, int cqe);
	int (*destroy_cq)(struct ibv_cq *cq);
	struct ibv_srq *(*create_srq)(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
	int (*modify_srq)(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask);
	int (*destroy_srq)(struct ibv_srq *srq);
	struct ibv_qp *(*create_qp)(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
	int (*modify_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
	int (*destroy_qp)(struct ibv_qp *qp);
	struct ibv_ah *(*create_ah)(struct ibv_pd *pd, struct ibv_ah_attr *attr);
	int (*destroy_ah)(struct ibv_ah *ah);
	int (*attach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
	int (*detach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
};

struct rdma_trace_device {
	char provider[32], release[16];
	/* If not, there are no GIDs to ask for. */
	bool has_kernel_driver;
};

struct rdma_trace_verbs2 {
	struct rdma_trace_verbs first;
	/* With no context, it gives only the release. */
	void (*describe)(const struct ibv_context *context, struct rdma_trace_device *device);
	/* Has the context's control verbs go to ours, which may call those in real. */
	void (*wrap)(struct ibv_context *context, const struct rdma_trace_control *ours,
		     struct rdma_trace_control *real);
	struct ibv_qp_ex *(*qp_to_qp_ex)(struct ibv_qp *qp);
};

#endif
